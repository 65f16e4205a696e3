//! `animc blend`.

mod overlays;

use std::path::{Path, PathBuf};

use animc_converter::{Input, OutputFormat, ReadLog, ReadOptions, WriteOptions, rig};
use animc_core::glam::DVec3;
use animc_core::{Asset, Clip, Diagnostic, LoopMode, Result};
use animc_files::{Pattern, read_file, text};
use animc_format::{DecodedClip, File};
use animc_mixer::{Character, Timeline};
use animc_project::blend;
use animc_transform::retarget::{self, retarget};
use animc_transform::{ClipEdit, Source, Transforms};
use serde_json::json;

use crate::conversion::{Conversion, add_kind};
use crate::disk::Lock;
use crate::flags::{LookArgs, ReadArgs, WriteArgs};
use crate::plan::{self, Job};
use crate::report::{Reporter, Status};
use overlays::Overlays;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  animc blend boxer.glb --clip walk --over jab --mask chest --except towel -o walk_jab.glb
  animc blend boxer.glb --clip idle --add flinch --weight 0.5 -o wince.animc
  animc blend boxer.glb --clip jab --mirror --speed 1.2 --as cross --keep-clips -o more.glb
  animc blend opponent.animc --timeline round.txt -o round.glb")]
pub struct Args {
    /// Anything that `convert` reads
    input: PathBuf,

    /// The output, of any kind that `convert` writes
    #[arg(short, long, value_name = "PATH", required_unless_present = "trace")]
    output: Option<PathBuf>,

    /// The clip to start from [default: the only one]
    #[arg(long, value_name = "CLIP")]
    clip: Option<Pattern>,

    /// The name of the new clip [default: that of the output]
    #[arg(long = "as", value_name = "NAME")]
    clip_name: Option<String>,

    /// Keep the other clips beside the new one
    #[arg(long)]
    keep_clips: bool,

    /// How long the mix lasts [default: as its longest clip]
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    duration: Option<f64>,

    /// The keys a second of the mix [default: a multiple of the clips' own, from 60 up; 20 for --trace]
    #[arg(long, value_name = "N", value_parser = positive)]
    fps: Option<f64>,

    /// Play the layers of a built .animc with these timed parameter changes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["clip", "over", "add", "repeat", "duration"])]
    timeline: Option<PathBuf>,

    /// Print the states, events, poses and contacts of each tick as JSON, and bake nothing
    #[arg(long, requires = "timeline", conflicts_with = "output")]
    trace: bool,

    /// Where a twin stands, for the contacts of --trace
    #[arg(long, value_name = "X,Y,Z", requires = "trace", allow_hyphen_values = true, value_parser = numbers::<3>)]
    opponent: Option<[f64; 3]>,

    #[command(flatten)]
    overlays: Overlays,

    #[command(flatten)]
    edits: ClipEditArgs,

    #[command(flatten)]
    look: LookArgs,

    #[command(flatten)]
    write: WriteArgs,

    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Edits of the result, in this order")]
struct ClipEditArgs {
    /// Retarget it to the rig of this file, or to `player` or `player-slim`
    #[arg(long, value_name = "RIG", conflicts_with = "rig")]
    onto: Option<PathBuf>,

    /// Keep these seconds
    #[arg(long, value_name = "FROM,TO", value_parser = numbers::<2>)]
    trim: Option<[f64; 2]>,

    /// Play it F times as fast
    #[arg(long, value_name = "F", allow_negative_numbers = true, value_parser = crate::flags::number)]
    speed: Option<f64>,

    /// Play it backwards
    #[arg(long)]
    reverse: bool,

    /// Swap left and right
    #[arg(long)]
    mirror: bool,

    /// Take out the travel along the ground [default: of the bone that travels]
    #[arg(long, value_name = "BONE", require_equals = true)]
    strip_root_motion: Option<Option<Pattern>>,

    /// Make it a loop, by bending its last seconds to its first pose
    #[arg(long, value_name = "SECONDS", value_parser = crate::flags::number)]
    close_loop: Option<f64>,

    /// What happens at its end
    #[arg(long, value_parser = ["once", "loop", "hold"], value_name = "MODE")]
    loop_mode: Option<String>,
}

impl ClipEditArgs {
    fn edits(&self, asset: &Asset) -> Result<Vec<ClipEdit>> {
        let root = |bone: &Option<Pattern>| {
            bone.as_ref().map(|bone| blend::select_bones(asset, bone).map(|found| found[0])).transpose()
        };
        let edits = [
            self.trim.map(ClipEdit::Trim),
            self.speed.map(ClipEdit::Speed),
            self.reverse.then_some(ClipEdit::Reverse),
            self.mirror.then_some(ClipEdit::Mirror),
            self.strip_root_motion.as_ref().map(root).transpose()?.map(ClipEdit::StripRootMotion),
            self.close_loop.map(ClipEdit::CloseLoop),
            self.loop_mode.as_deref().and_then(LoopMode::from_name).map(ClipEdit::Looping),
        ];
        Ok(edits.into_iter().flatten().collect())
    }
}

fn positive(text: &str) -> Result<f64, &'static str> {
    Some(crate::flags::number(text)?).filter(|&number| number > 0.0).ok_or("give a number above 0")
}

fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|part| crate::flags::number(part).ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or(format!("give {N} numbers with commas between them"))
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    match (&args.output, &args.timeline) {
        (Some(output), _) => bake(args, output, reporter),
        (None, timeline) => timeline.iter().try_for_each(|timeline| trace(args, timeline, reporter)),
    }
    .map_err(|error| error.in_file(&args.input))?;
    Ok(Status::Done)
}

fn bake(args: &Args, output: &Path, reporter: &Reporter) -> Result<()> {
    let input = Input::open(&args.input)?;
    let mut options = WriteOptions { from_blender: input.format.from_blender, ..args.write.options(Some(output))? };
    reporter.warn_all(&args.write.unused(options.format));
    let job = plan_job(args, output, options.format);
    let mut log = ReadLog { files: args.timeline.iter().cloned().collect(), ..ReadLog::default() };
    let read = args.read.options(options.needs_model())?;
    let transforms = Transforms { cubes: args.look.options(), ..Transforms::default() };
    let mut transforms = args.write.transforms(transforms, &options, &read, &mut log)?;
    let onto = args.edits.onto.as_ref().map(|path| rig::open_character(path, None, &read, &mut log)).transpose()?;
    let retargets = onto.is_some() || transforms.rig.is_some();
    args.write.check_map(retargets)?;
    let document = animc_converter::read(&input, &ReadOptions { model: read.model || retargets, ..read.clone() })?;
    reporter.warn_all(&document.warnings);
    log.files.extend(document.files);
    let (mut asset, mut meshes) = (document.source.asset.into_inner(), document.source.meshes);
    let mut clip = mix(args, &asset)?;

    // A retarget plants the feet by the travel, so it is the one to take that out.
    let strip_root_motion = retargets && matches!(args.edits.strip_root_motion, Some(None));
    let mut warnings = log.warnings;
    let mut onto_report = None;
    if let Some(target) = onto {
        asset.clips = vec![clip];
        let options = retarget::Options { map: std::mem::take(&mut transforms.map), strip_root_motion };
        onto_report = Some(retarget(&mut asset, &meshes, &target, &options, &mut warnings)?);
        clip = asset.clips.remove(0);
        (asset, meshes) = (target.asset, target.meshes);
    } else if strip_root_motion {
        transforms.edits.strip_root_motion = Some(None);
    }
    for edit in args.edits.edits(&asset)? {
        if !(strip_root_motion && edit == ClipEdit::StripRootMotion(None)) {
            warnings.extend(edit.apply(&mut clip, &asset.rig)?);
        }
    }
    clip.name = args.clip_name.clone().unwrap_or_else(|| job.stem.clone());
    asset.clips.retain(|other| args.keep_clips && other.name != clip.name);
    asset.clips.push(clip);

    let destination = || job.destination(args.write.overwrite.on_edit(), true);
    let transforms = animc_converter::drawable(&transforms, &options, &destination())?;
    let (asset, mut report) = transforms.apply(Source::new(asset, meshes)?, &mut warnings)?;
    options.bedrock.retarget.clone_from(&report.retarget);
    report.retarget = report.retarget.or(onto_report);
    let _lock = Lock::take(&job.merged_output(options.format), reporter);
    let mut written = animc_converter::write(&asset, &options, &destination())?;
    written.warnings.splice(0..0, warnings);
    add_kind(&mut written, options.format, &asset, &report);
    let mut changes = args.write.overwrite.changes(&log.files, read.allow_outside);
    let conversion = Conversion::stage(&job, input.size(), written, &mut changes)?;
    changes.commit()?;
    reporter.json(json!({ "conversions": [conversion.report(reporter)] }));
    Ok(())
}

/// As for `convert`, an `-o` that names a folder gets a file inside it.
fn plan_job(args: &Args, output: &Path, target: OutputFormat) -> Job {
    let input = args.input.clone();
    let Some(extension) = target.extension().filter(|_| plan::names_a_folder(output)) else {
        return Job {
            input,
            joined: Vec::new(),
            output: output.to_owned(),
            stem: Input::stem_of(output),
            is_named: true,
        };
    };
    let stem = Input::stem_of(&input);
    Job { input, joined: Vec::new(), output: output.join(format!("{stem}.{extension}")), stem, is_named: false }
}

fn mix(args: &Args, asset: &Asset) -> Result<Clip> {
    if let Some(path) = &args.timeline {
        let (built, timeline) = open_built(&args.input, path)?;
        let character = Character::new(asset.rig.clone(), asset.clips.clone(), built.graph().clone())?;
        return animc_mixer::bake(&character, &timeline, args.fps.unwrap_or_else(|| blend::default_rate(&asset.clips)));
    }
    let mut base = asset.clips[blend::find_clip(asset, args.clip.as_ref())?].clone();
    let Overlays { base_repeats, overlays } = &args.overlays;
    if *base_repeats {
        base.looping = LoopMode::Loop;
    }
    if overlays.is_empty() && args.duration.is_none() && args.fps.is_none() {
        return Ok(base);
    }
    blend::mix(asset, base, overlays, args.duration, args.fps)
}

fn open_built(input: &Path, timeline: &Path) -> Result<(Character<DecodedClip>, Timeline)> {
    let bytes = read_file(input)?;
    if !bytes.starts_with(&animc_format::MAGIC) {
        return Err(
            Diagnostic::new("--timeline needs layers to play").with_cure("give an .animc that `animc build` made")
        );
    }
    let character = Character::from_file(&File::open(bytes)?)?;
    let parsed = text::decode(&read_file(timeline)?).and_then(|text| Timeline::parse(&text, character.graph()));
    Ok((character, parsed.map_err(|error| error.in_file(timeline))?))
}

fn trace(args: &Args, timeline: &Path, reporter: &Reporter) -> Result<()> {
    let (character, timeline) = open_built(&args.input, timeline)?;
    let ticks =
        animc_project::trace(&character, &timeline, args.fps.unwrap_or(20.0), args.opponent.map(DVec3::from_array))?;
    let document = json!({ "ticks": ticks });
    reporter.text(&format!("{document}\n"));
    reporter.json(document);
    Ok(())
}
