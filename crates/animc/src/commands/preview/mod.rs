//! `animc preview`.

use std::path::{Path, PathBuf};

use animc_converter::{Input, ReadLog, rig};
use animc_core::{Diagnostic, Length, Result};
use animc_files::{Content, has_extension};
use animc_preview::{Aim, Picture, PictureOptions, Reload, Request, Scene, View};
use animc_project::Setup;
use serde_json::json;

use crate::disk;
use crate::flags::{EditArgs, ForceArgs, KindArgs, ReadArgs};
use crate::report::{Reporter, Status, accuracy_json, counted, path_json, size};
use crate::watch;

const FRAME_SIDES: std::ops::RangeInclusive<u16> = 32..=1280;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  animc preview boxer.blend --open --watch
  animc preview boxer.glb --against boxer.mcaddon   where the add-on strays from its source
  animc preview mocap.glb --rig player              a retarget beside its source
  animc preview boxer.glb --clip jab -o jab.gif")]
pub struct Args {
    /// Anything that animc reads, an animc.toml, or a data pack that it wrote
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

    /// The difference that the plot marks as too large [default: 1mm; Bedrock 0.1px; data packs 0.25px]
    #[arg(long, value_name = "LEN", requires = "against")]
    tolerance: Option<Length>,

    /// How far from each node the difference is measured [default: 10cm]
    #[arg(long, value_name = "LEN", requires = "against")]
    shell: Option<Length>,

    /// Put the clips on the rig of this file, or on `player` or `player-slim`, and show the source beside it
    #[arg(long, value_name = "FILE|player")]
    rig: Option<PathBuf>,

    /// Which geometry to animate, if --rig holds several
    #[arg(long, value_name = "ID", requires = "rig")]
    rig_geometry: Option<String>,

    /// Pair a node with a bone of the rig, or with none to leave it out; or a JSON file of such pairs (repeatable)
    #[arg(long, value_name = "NODE=BONE", requires = "rig")]
    map: Vec<String>,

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
    let mut last_good: Option<Scene> = None;
    watch::repeat(args.watch, reporter, |files| {
        let mut log = ReadLog::default();
        let loaded = load(args, &mut log);
        files.append(&mut log.files);
        reporter.warn_all(&log.warnings);
        let outcome = match loaded {
            Ok(scene) => {
                let picture = render(&scene, kind, args)?;
                reporter.warn_all(&picture.warnings);
                let bytes = picture.bytes.len() as u64;
                save(picture.bytes, &output, args, files)?;
                report(&scene, bytes, &output, args, reporter);
                last_good = Some(scene);
                Ok(Status::Done)
            }
            Err(failure) if args.watch && kind == Kind::Page => {
                let scene = last_good.take().map_or_else(|| Scene::empty(Input::stem_of(&args.input)), Ok)?;
                let reload = Reload::OnChange(Some(&failure));
                let page = animc_preview::page(last_good.insert(scene), args.view.unwrap_or_default(), reload);
                if let Err(error) = page.and_then(|page| save(page.into_bytes(), &output, args, files)) {
                    reporter.error(&failure);
                    return Err(error);
                }
                Err(failure)
            }
            Err(failure) => return Err(failure),
        };
        if std::mem::take(&mut to_open) {
            open_in_viewer(&output, reporter);
        }
        outcome
    })
}

fn save(bytes: Vec<u8>, output: &Path, args: &Args, inputs: &[PathBuf]) -> Result<()> {
    let mut changes = args.force.changes(inputs, false);
    if args.output.as_deref() == Some(output) {
        changes.put(output, Content::File(bytes))?;
    } else {
        changes.put_unnamed(output, Content::File(bytes), animc_preview::is_own_page)?;
    }
    changes.commit()
}

fn report(scene: &Scene, bytes: u64, output: &Path, args: &Args, reporter: &Reporter) {
    let clips = scene.subject.asset.clips.len();
    let mut parts =
        vec![format!("{} -> {} {}", args.input.display(), output.display(), size(bytes)), counted(clips, "clip")];
    let worst = scene.against.as_ref().and_then(|against| against.worst.as_ref());
    reporter.json(json!({
        "input": path_json(&args.input),
        "output": path_json(output),
        "output_bytes": bytes,
        "clips": clips,
        "worst": worst.map(accuracy_json),
    }));
    if let Some(against) = &scene.against {
        let (compared, total) = (against.clips.len(), clips + against.unpaired[1].len());
        parts.extend((compared > 0 && compared < total).then(|| format!("{compared} of {total} compared")));
        parts.push(worst.map_or_else(|| "nothing compared".to_owned(), ToString::to_string));
        parts.extend(against.between_ticks.map(|error| format!("between ticks {error}")));
        let names = |side: usize, asset: &animc_core::Asset| {
            Vec::from_iter(against.unpaired[side].iter().map(|&clip| asset.clip_label(clip)))
        };
        reporter.json(json!({
            "compared": compared,
            "only_in_input": names(0, &scene.subject.asset),
            "only_in_other": names(1, &against.subject.asset),
        }));
    }
    reporter.line(parts.join(", "));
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

fn load(args: &Args, log: &mut ReadLog) -> Result<Scene> {
    let read = args.read.options(true)?;
    let mut transforms = args.edit.transforms();
    log.files.extend(args.rig.iter().cloned().chain(args.map.iter().map(PathBuf::from)).filter(|path| path.exists()));
    args.map.iter().try_for_each(|pair| transforms.map.add(pair))?;
    let setup = args.kind.kind.map(|_| {
        let source = animc_preview::source_of_kind(&args.input, args.against.as_deref());
        let setup = args.kind.setup(source, &args.edit, read.clone());
        Setup { rig: args.rig.clone(), transforms: transforms.clone(), ..setup }
    });
    if let Some(path) = args.rig.as_ref().filter(|_| setup.is_none()) {
        transforms.rig = Some(rig::open_character(path, args.rig_geometry.as_deref(), &read, log)?);
    }
    let request = Request {
        input: &args.input,
        against: args.against.as_deref(),
        setup: setup.as_ref(),
        read,
        transforms,
        tolerance: args.tolerance,
        shell: args.shell,
        aims: &args.targets,
        markers: !args.no_markers,
    };
    animc_preview::load(&request, log)
}

fn render(scene: &Scene, kind: Kind, args: &Args) -> Result<Picture> {
    let options =
        PictureOptions { view: args.view.unwrap_or_default(), size: args.size, frames: args.frames.map(usize::from) };
    match kind {
        Kind::Page => {
            let reload = if args.watch { Reload::OnChange(None) } else { Reload::Never };
            Ok(Picture { bytes: animc_preview::page(scene, options.view, reload)?.into_bytes(), warnings: Vec::new() })
        }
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
