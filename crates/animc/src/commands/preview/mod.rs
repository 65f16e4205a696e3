//! `animc preview`.

mod character;
mod subject;

use std::path::{Path, PathBuf};

use animc_converter::diff::{Side, compare_over_time};
use animc_converter::{Input, OutputFormat};
use animc_core::measure::DEFAULT_SHELL;
use animc_core::{Diagnostic, Length, Result};
use animc_files::{Content, has_extension};
use animc_preview::{Against, Picture, PictureOptions, Scene, View};
use animc_transform::Transforms;
use serde_json::json;

use self::subject::{Aim, Opened};
use crate::disk;
use crate::flags::{EditArgs, ForceArgs, KindArgs, ReadArgs};
use crate::report::{Reporter, Status, accuracy_json, counted, path_json, size};
use crate::watch;

const FRAME_SIDES: std::ops::RangeInclusive<u16> = 32..=1280;

#[derive(Debug, clap::Args)]
#[command(mut_arg("kind", |kind| kind.conflicts_with("against")))]
#[command(after_help = "Examples:
  animc preview boxer.blend --open --watch
  animc preview boxer.glb --against boxer.mcaddon   where the add-on strays from its source
  animc preview boxer.glb --clip jab -o jab.gif")]
pub struct Args {
    /// Anything that animc reads, or an animc.toml
    input: PathBuf,

    /// An .html page, a .png contact sheet or a .gif [default: a page beside the input]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,

    /// Open the result when it is written
    #[arg(long)]
    open: bool,

    /// Write it again whenever an input is saved; an open page follows
    #[arg(long)]
    watch: bool,

    /// Lay another form of the same motion over it, and plot the difference
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,

    /// The difference that the plot marks as too large [default: 1mm; with Bedrock 0.1px]
    #[arg(long, value_name = "LEN", requires = "against")]
    tolerance: Option<Length>,

    /// How far from each node the difference is measured [default: 10cm]
    #[arg(long, value_name = "LEN", requires = "against")]
    shell: Option<Length>,

    /// Draw a point, in blocks from the feet of an entity that faces south, and join it to a bone (repeatable)
    #[arg(long = "target", value_name = "BONE=X,Y,Z")]
    targets: Vec<Aim>,

    /// Leave out locators, hit zones and targets
    #[arg(long)]
    no_markers: bool,

    /// Look from the front, left, back, right or top, or from YAW,PITCH in degrees [default: -35,16]
    #[arg(long, value_name = "VIEW", allow_hyphen_values = true)]
    view: Option<View>,

    /// The pixels of one frame of a picture [default: 200x220 on a sheet, 480x400 in a GIF]
    #[arg(long, value_name = "WxH", value_parser = frame_size)]
    size: Option<[u16; 2]>,

    /// The frames of each clip on a contact sheet [default: 6, or 12 of a lone clip]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    frames: Option<u8>,

    #[command(flatten)]
    force: ForceArgs,

    #[command(flatten)]
    kind: KindArgs,

    #[command(flatten)]
    edit: EditArgs,

    #[command(flatten)]
    read: ReadArgs,
}

fn frame_size(text: &str) -> Result<[u16; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| FRAME_SIDES.contains(side));
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    side(width).zip(side(height)).map(Into::into).ok_or_else(|| {
        format!("give a size like 480x400, each side from {} to {}", FRAME_SIDES.start(), FRAME_SIDES.end())
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Page,
    Sheet,
    Gif,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    let output = output_path(args);
    let kinds = [(Kind::Page, &["html", "htm"][..]), (Kind::Sheet, &["png"]), (Kind::Gif, &["gif"])];
    let Some((kind, _)) = kinds.into_iter().find(|(_, extensions)| has_extension(&output, extensions)) else {
        let error = Diagnostic::new("a preview cannot have this extension").in_file(&output);
        return Err(error.with_cure("end the name in .html, .png or .gif"));
    };
    for (flag, unused) in [
        ("--size", args.size.is_some() && kind == Kind::Page),
        ("--frames", args.frames.is_some() && kind != Kind::Sheet),
    ] {
        if unused {
            reporter.warn(
                &Diagnostic::new(format!("{flag} does nothing for this kind of output")).with_cure("give -o NAME.png"),
            );
        }
    }
    let mut to_open = args.open;
    watch::repeat(args.watch, reporter, |files| {
        let scene = load(args, files, reporter)?;
        let picture = render(&scene, kind, args)?;
        reporter.warn_all(&picture.warnings);
        let bytes = picture.bytes.len() as u64;
        let mut changes = args.force.changes(files, false);
        if args.output.as_ref() == Some(&output) {
            changes.put(&output, Content::File(picture.bytes))?;
        } else {
            changes.put_unnamed(&output, Content::File(picture.bytes), animc_preview::is_own_page)?;
        }
        changes.commit()?;

        let (clips, worst) =
            (scene.subject.asset.clips.len(), scene.against.as_ref().map(|against| &against.comparison.worst));
        let apart = worst.map(|worst| format!(", {worst}")).unwrap_or_default();
        reporter.line(format_args!(
            "{} -> {} {}, {}{apart}",
            args.input.display(),
            output.display(),
            size(bytes),
            counted(clips, "clip")
        ));
        reporter.json(json!({
            "input": path_json(&args.input),
            "output": path_json(&output),
            "output_bytes": bytes,
            "clips": clips,
            "worst": worst.map(accuracy_json),
        }));
        if std::mem::take(&mut to_open) {
            open_in_viewer(&output, reporter);
        }
        Ok(Status::Done)
    })
}

fn output_path(args: &Args) -> PathBuf {
    let stem = Input::stem_of(&args.input);
    let name = format!("{}.html", stem.strip_suffix(".toml").unwrap_or(&stem));
    match &args.output {
        Some(folder) if folder.is_dir() => folder.join(name),
        Some(path) => path.clone(),
        None => disk::with_name(&args.input).with_file_name(name),
    }
}

fn load(args: &Args, files: &mut Vec<PathBuf>, reporter: &Reporter) -> Result<Scene> {
    let mut options = args.read.options(true)?;
    options.bedrock.live = args.against.is_none();
    if args.kind.kind.is_some() {
        let mut subject =
            character::of_kind(&args.kind.setup(&args.input, &args.edit, args.read.options(true)?), files, reporter)?;
        for aim in &args.targets {
            subject.targets.push(aim.on(&subject.asset.rig)?);
        }
        return Ok(Scene { subject, against: None, markers: !args.no_markers });
    }
    let mut open = |path: &Path, transforms: &Transforms| subject::open(path, &options, transforms, files, reporter);
    let Opened { mut subject, format, euler } = open(&args.input, &args.edit.transforms())?;
    for aim in &args.targets {
        subject.targets.push(aim.on(&subject.asset.rig)?);
    }
    let markers = !args.no_markers;
    let Some(path) = &args.against else { return Ok(Scene { subject, against: None, markers }) };
    let mut other = open(path, &Transforms { cubes: args.edit.transforms().cubes, ..Transforms::default() })?;
    if other.subject.name == subject.name {
        other.subject.name = path.display().to_string();
    }
    let target = if format.has_cube_bones() || other.format.has_cube_bones() {
        OutputFormat::Bedrock
    } else {
        OutputFormat::Animc
    };
    let comparison = compare_over_time(
        Side { asset: &subject.asset, format, euler: Some(&euler), whole: true },
        Side { asset: &other.subject.asset, format: other.format, euler: Some(&other.euler), whole: false },
        args.tolerance.unwrap_or(target.default_tolerance()),
        args.shell.unwrap_or(DEFAULT_SHELL),
    )?;
    let lone = &comparison.unpaired_clips[0];
    if !lone.is_empty() {
        reporter.warn(&Diagnostic::new(format!("it has no partner for the clips {}", lone.join(", "))).in_file(path));
    }
    Ok(Scene { subject, against: Some(Against { subject: other.subject, comparison }), markers })
}

fn render(scene: &Scene, kind: Kind, args: &Args) -> Result<Picture> {
    let options =
        PictureOptions { view: args.view.unwrap_or_default(), size: args.size, frames: args.frames.map(usize::from) };
    match kind {
        Kind::Page => Ok(Picture {
            bytes: animc_preview::page(scene, options.view, args.watch)?.into_bytes(),
            warnings: Vec::new(),
        }),
        Kind::Sheet => animc_preview::contact_sheet(scene, &options),
        Kind::Gif => animc_preview::gif(scene, &options),
    }
}

fn open_in_viewer(path: &Path, reporter: &Reporter) {
    // An absolute path cannot be taken for a flag or an address.
    if let Err(error) = std::path::absolute(path).and_then(open::that_detached) {
        reporter.warn(&Diagnostic::new(format!("cannot open it: {error}")).in_file(path).with_cure("open it yourself"));
    }
}
