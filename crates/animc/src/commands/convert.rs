//! `animc convert`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use animc_addon::Game;
use animc_converter::formats::animc;
use animc_converter::{Destination, Family, Input, ReadLog, ReadOptions, WriteOptions};
use animc_core::{Diagnostic, Result};
use animc_files::Pattern;
use animc_project::{Converted, KindReport, Setup};
use animc_targeting::Point;
use animc_transform::Transforms;

use crate::conversion::{Conversion, add_kind};
use crate::disk::Lock;
use crate::flags::{EditArgs, KindArgs, ReadArgs, WriteArgs};
use crate::plan::{self, Job};
use crate::report::{Reporter, Status};
use crate::{batch, watch};

#[derive(Debug, clap::Args)]
#[command(mut_arg("kind", |kind| kind.conflicts_with_all(["targets", "profile"])))]
#[command(after_help = "Examples:
  animc convert boxer.blend                  writes boxer.animc beside it
  animc convert boxer.glb -o boxer.mcaddon   an add-on to open in Bedrock Edition
  animc convert fox.glb --kind mob           a mob that walks, fights and dies
  animc convert boxer.blend --deploy --watch into the game, at each save
  animc convert models -o out --to glb       every input in a folder
  animc convert motions --rig hero.fbx -o hero.mcaddon   all their clips on one character")]
pub struct Args {
    /// .blend, .glb, .gltf, .fbx, .bvh, .dump.json or .animc files, Bedrock packs, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The output, or a folder for the outputs [default: beside each input]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,

    /// Convert again whenever an input is saved
    #[arg(long)]
    watch: bool,

    /// Put the add-on into Bedrock Edition's development folders, or those under COM_MOJANG. Without -o or --to, nothing
    /// else is written
    #[arg(long)]
    deploy: bool,

    /// The file that the input was made from, by which the game's packs know it
    #[arg(long, value_name = "FILE", requires = "deploy", hide = true)]
    deploy_source: Option<PathBuf>,

    #[command(flatten)]
    kind: KindArgs,

    #[command(flatten)]
    write: WriteArgs,

    #[command(flatten)]
    edit: EditArgs,

    /// Take out the travel along the ground [default: of the bone that travels]
    #[arg(long, value_name = "BONE", require_equals = true, help_heading = "Edits")]
    strip_root_motion: Option<Option<Pattern>>,

    /// Also write NAME.molang.json, a script that puts the bone on a world point: X,Y,Z or property:NS:NAME. Bedrock
    /// outputs get it installed (repeatable) [default point: properties named after the bone]
    #[arg(long = "target", value_name = "BONE[=POINT]", value_parser = target, help_heading = "Molang")]
    targets: Vec<(String, Option<Point>)>,

    #[command(flatten)]
    read: ReadArgs,
}

fn target(text: &str) -> Result<(String, Option<Point>)> {
    let Some((bone, point)) = text.split_once('=') else { return Ok((text.to_owned(), None)) };
    Ok((bone.to_owned(), Some(point.parse()?)))
}

/// The flags, resolved.
#[allow(clippy::large_enum_variant, reason = "one is made in a run")]
enum Settings {
    Plain(Plain),
    /// For any input.
    Kind(Setup),
}

struct Plain {
    read: ReadOptions,
    transforms: Transforms,
    write: WriteOptions,
    /// The files that the flags name.
    files: Vec<PathBuf>,
}

impl Args {
    fn is_only_deployed(&self) -> bool {
        self.deploy && self.output.is_none() && !self.write.has_format()
    }
}

impl Settings {
    fn new(args: &Args, reporter: &Reporter) -> Result<Self> {
        let output = args.output.as_deref();
        if args.kind.kind.is_some() {
            let mut setup = args.kind.setup(Path::new(""), &args.edit, args.read.options(true)?);
            args.write.add_to(&mut setup, output)?;
            setup.transforms.edits.strip_root_motion.clone_from(&args.strip_root_motion);
            return Ok(Self::Kind(setup));
        }
        let write = if args.deploy { args.write.deploy_options(output)? } else { args.write.options(output)? };
        let write = WriteOptions { targets: args.targets.clone(), ..write };
        let read = args.read.options(write.needs_model() || args.edit.needs_model())?;
        let mut log = ReadLog::default();
        let mut transforms = args.write.transforms(args.edit.transforms(), &write, &read, &mut log)?;
        transforms.edits.strip_root_motion.clone_from(&args.strip_root_motion);
        args.write.check_map(transforms.rig.is_some())?;
        reporter.warn_all(&log.warnings);
        Ok(Self::Plain(Plain { read, transforms, write, files: log.files }))
    }

    fn write(&self) -> &WriteOptions {
        match self {
            Self::Plain(plain) => &plain.write,
            Self::Kind(setup) => &setup.write,
        }
    }
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    // The files that each input was last converted from.
    let mut converted: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    watch::repeat_on_changes(args.watch, reporter, |watched, changed| {
        let settings = Settings::new(args, reporter)?;
        let game = args.deploy.then(Game::find).transpose()?;
        reporter.warn_all(&args.write.unused(settings.write().format));
        let mut jobs = plan_jobs(args, &settings, game.as_ref(), reporter)?;
        watched.extend(args.inputs.iter().chain(jobs.iter().map(|job| &job.input)).cloned());
        converted.retain(|_, files| !files.iter().any(|file| changed.iter().any(|path| path.starts_with(file))));
        let is_done =
            |job: &Job| converted.get(&job.input).is_some_and(|files| job.joined.iter().all(|it| files.contains(it)));
        jobs.retain(|job| !is_done(job));

        // Jobs that merge into one pack take turns, each seeing what the last wrote.
        let parallel = !args.deploy && jobs.iter().map(|job| &job.output).collect::<BTreeSet<_>>().len() == jobs.len();
        let mut entries = Vec::new();
        let report = |job: &Job, (conversion, files): (Conversion, Vec<PathBuf>)| {
            entries.push(conversion.report(reporter));
            watched.extend(files.iter().cloned());
            converted.insert(job.input.clone(), files);
        };
        let work = |job: &Job| match &settings {
            Settings::Plain(plain) => convert(job, plain, game.as_ref(), args, reporter),
            Settings::Kind(setup) => convert_kind(job, setup, game.as_ref(), args, reporter),
        };
        batch::run(&jobs, parallel, reporter, work, report);
        reporter.json(serde_json::json!({ "conversions": entries }));
        Ok(Status::Done)
    })
}

fn plan_jobs(args: &Args, settings: &Settings, game: Option<&Game>, reporter: &Reporter) -> Result<Vec<Job>> {
    let options = settings.write();
    let joins = match settings {
        Settings::Plain(plain) => plain.transforms.rig.is_some(),
        Settings::Kind(setup) => setup.has_rig(),
    };
    let joined_stem = match settings {
        Settings::Kind(setup) if joins => Some(Input::stem_of(setup.rig.as_ref().unwrap_or(&args.inputs[0]))),
        _ => None,
    };
    let sources = plan::sources(&args.inputs, reporter);
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    let jobs = match game {
        Some(game) if args.is_only_deployed() => plan::deploy_jobs(sources, &game.folder, joined_stem, reporter)?,
        _ => plan::convert_jobs(sources, args.output.as_deref(), options.format, joins, reporter)?,
    };
    if jobs.len() > 1 && options.name.is_some() {
        return Err(Diagnostic::new(format!("--name would give {} outputs the same identifier", jobs.len()))
            .with_cure("convert them one at a time, or leave --name out"));
    }
    Ok(jobs)
}

/// Converts one input, and gives the files that it read.
fn convert(
    job: &Job,
    settings: &Plain,
    game: Option<&Game>,
    args: &Args,
    reporter: &Reporter,
) -> Result<(Conversion, Vec<PathBuf>)> {
    let overwrite = &args.write.overwrite;
    let inputs = job.open_inputs()?;
    let destination = || job.destination(overwrite.on_edit(), !settings.transforms.edits.clips.is_empty());
    let transforms = animc_converter::drawable(&settings.transforms, &settings.write, &destination())?;
    let loaded = match &inputs[..] {
        [only] => animc_converter::load(only, &settings.read, &transforms)?,
        _ => animc_converter::load_joined(&inputs, &settings.read, &transforms)?,
    };
    let mut warnings = loaded.warnings;
    for input in inputs.iter().filter(|input| input.format.family == Family::Animc) {
        warnings.extend(animc::losses(input, &settings.write)?);
    }
    let input_bytes = inputs.iter().map(Input::size).sum();
    let from_blender = inputs.iter().any(|input| input.format.from_blender);
    let mut write = WriteOptions { from_blender, ..settings.write.clone() };
    write.bedrock.retarget.clone_from(&loaded.report.retarget);
    drop(inputs);

    let asset = loaded.asset;
    if asset.clips.iter().all(|clip| clip.tracks.is_empty()) {
        let nothing = Diagnostic::new("nothing is animated, so the output holds only the rest pose");
        warnings.push(nothing.with_code("no-animation").with_cure("export it with its animations"));
    }
    let mut locked = job.merged_output(write.format);
    locked.extend(game.map(|game| game.folder.clone()));
    let _lock = Lock::take(&locked, reporter);
    let (mut written, deployed) = match game {
        Some(game) => {
            let existing = destination().existing.filter(|_| !args.is_only_deployed());
            let destination = Destination { existing, ..destination() };
            let source = args.deploy_source.as_ref().unwrap_or(&job.input);
            let (written, deployed) = animc_converter::write_and_deploy(&asset, &write, &destination, game, source)?;
            (written, Some(deployed))
        }
        None => (animc_converter::write(&asset, &write, &destination())?, None),
    };
    written.warnings.splice(0..0, warnings);
    add_kind(&mut written, write.format, &asset, &loaded.report);

    let files = [&loaded.files[..], &settings.files].concat();
    let mut changes = overwrite.changes(&files, settings.read.allow_outside);
    let mut conversion = match &deployed {
        Some(deployed) if args.is_only_deployed() => Conversion::of_deployed(job, input_bytes, written, deployed),
        _ => Conversion::stage(job, input_bytes, written, &mut changes)?,
    };
    if let Some(deployed) = deployed {
        conversion.deploy(deployed, &mut changes)?;
    }
    changes.commit()?;
    Ok((conversion, files))
}

/// As [`convert`], through the project that the flags imply.
fn convert_kind(
    job: &Job,
    setup: &Setup,
    game: Option<&Game>,
    args: &Args,
    reporter: &Reporter,
) -> Result<(Conversion, Vec<PathBuf>)> {
    let setup = Setup { input: job.input.clone(), joined: job.joined.clone(), stem: job.stem.clone(), ..setup.clone() };
    let input_bytes = job.open_inputs()?.iter().map(Input::size).sum();
    let output = Some(job.output.as_path()).filter(|_| !args.is_only_deployed());
    let mut locked = output.map_or(Ok(Vec::new()), |output| setup.packs(output))?;
    locked.extend(game.map(|game| game.folder.clone()));
    let _lock = Lock::take(&locked, reporter);
    let (overwrite, source) = (&args.write.overwrite, args.deploy_source.as_ref().unwrap_or(&job.input));
    let Converted { written, path, deployed, report, files } =
        setup.convert(output, game.map(|game| (game, source.as_path())), overwrite.on_edit())?;

    let mut changes = overwrite.changes(&files, setup.read.allow_outside);
    let mut conversion = match &deployed {
        Some(deployed) if output.is_none() => Conversion::of_deployed(job, input_bytes, written, deployed),
        _ => Conversion::stage(&Job { output: path, ..job.clone() }, input_bytes, written, &mut changes)?,
    };
    if let Some(deployed) = deployed {
        conversion.deploy(deployed, &mut changes)?;
    }
    changes.commit()?;
    conversion.rows = report.kind.as_ref().map(KindReport::rows).unwrap_or_default();
    Ok((conversion, files))
}
