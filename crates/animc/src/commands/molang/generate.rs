//! From a rig on disk to a script, and with `--into` back to disk.

use std::path::{Path, PathBuf};

use animc_addon::PackBuilder;
use animc_bedrock::{Library, Pack};
use animc_converter::formats::bedrock;
use animc_converter::{BedrockOptions, Input, OutputFormat, ReadLog, WriteOptions};
use animc_core::{Diagnostic, Result};
use animc_files::Content;
use animc_files::names::Identifier;
use animc_targeting::{Bones, Goal, Request, Script, Subject};
use serde_json::json;

use super::{RigArgs, show};
use crate::disk::Lock;
use crate::report::{Reporter, Status, path_json};

pub fn run(args: &RigArgs, mut request: Request, clip: Option<&str>, reporter: &Reporter) -> Result<Status> {
    let _lock = Lock::take(&pack_folders(args), reporter);
    let (input, mut options) = (Input::open(&args.rig)?, args.read.options(true)?.bedrock);
    let mut clip = clip.map(str::to_owned);
    let in_rig = |error: Diagnostic| error.in_file(&args.rig);
    let (library, own) = if input.format.is_bedrock() {
        bedrock::open_with_geometry(&input, &options, &mut ReadLog::default())?
    } else {
        (convert(args, &mut request, &mut clip, reporter).map_err(in_rig)?, None)
    };
    let packs = args.into.as_deref().map(|into| open_packs(into, args)).transpose()?;

    let for_rig = if input.format.is_bedrock() { options.clone() } else { BedrockOptions::default() };
    let (mut subject, is_whole) = choose(&library, own.as_deref(), &for_rig, reporter).map_err(in_rig)?;
    if let (Some(packs), Some(into)) = (&packs, &args.into) {
        // The geometry that the game will pose is the pack's.
        let identifier = subject.geometry.identifier.value.clone();
        let is_there =
            packs.all(|file| &file.geometries).any(|found| found.identifier.eq_ignore_ascii_case(&identifier));
        options.geometry = is_there.then_some(identifier);
        options.entity =
            options.entity.or(subject.entity.filter(|_| is_whole && is_there).map(|it| it.identifier.value.clone()));
        let installed = choose(packs, None, &options, reporter).map_err(|error| error.in_file(into))?.0;
        if !installed.has_the_pivots_of(&subject, &request.bone) {
            let message =
                format!("{:?} lies otherwise in this pack than in the rig; the script is for the pack", request.bone);
            reporter.warn(&Diagnostic::new(message).in_file(into));
        }
        subject = installed;
    }

    let in_subject = |error: Diagnostic| error.in_file(args.into.as_ref().unwrap_or(&args.rig));
    match &args.entity_scale {
        Some(scale) => request.entity_scale = [(); 3].map(|()| scale.clone()),
        None if is_whole || packs.is_some() || options.entity.is_some() => {
            request.entity_scale = subject.entity_scale()?
        }
        None => {}
    }
    let differs = |_: &_| subject.entity_scale().is_ok_and(|own| own != request.entity_scale);
    if let Some(entity) = subject.entity.filter(differs).filter(|_| input.format.is_bedrock() || packs.is_some()) {
        let warning =
            Diagnostic::new(format!("{} has another scale than the script is written for", entity.identifier));
        reporter.warn(&warning.with_cure("name it with --entity, and leave --entity-scale out"));
    }
    request.during = clip.map(|clip| subject.during(&clip, args.time.clone())).transpose().map_err(in_subject)?;
    let script = animc_targeting::generate(&subject.geometry, &request).map_err(in_subject)?;
    reporter.warn_all(&script.warnings);

    let entity = subject.entity.filter(|_| input.format.is_bedrock() || packs.is_some());
    let entity = entity.map(|entity| entity.item.identifier.as_str());
    if packs.is_some() {
        install(&subject, &script, args, reporter).map_err(in_subject)?;
    } else {
        reporter.text(&show::to_paste(&script, entity));
    }
    reporter.json(animc_targeting::document(std::slice::from_ref(&script), entity));
    reporter.line(format_args!("{}{}: {}", if packs.is_some() { "" } else { "// " }, script.bone, script.miss));
    Ok(Status::Done)
}

/// The pack that `convert` would write, with the request's bone and clip renamed as they are there.
fn convert(args: &RigArgs, request: &mut Request, clip: &mut Option<String>, reporter: &Reporter) -> Result<Library> {
    let asset = args.read.load(&args.rig, true, reporter)?.asset;
    let mut bones = Bones::new(&asset, Default::default(), WriteOptions::new(OutputFormat::Bedrock).precision())?;
    request.bone = match (&request.goal, bones.locator(&request.bone)) {
        (Goal::Locate, Some(locator)) => locator.to_owned(),
        (Goal::Line { .. }, _) if bones.node(&request.bone).is_none() => request.bone.clone(),
        (goal, _) => bones.require(&request.bone, if matches!(goal, Goal::Ik { .. }) { 2 } else { 0 })?,
    };
    if args.into.is_none() && !matches!(request.goal, Goal::Locate) {
        reporter.warn_all(bones.keep_warning().as_slice());
    }
    let played = clip.as_deref().map(|name| bones.clip(name)).transpose()?;
    let identifier = Identifier::choose(None, &Input::stem_of(&args.rig))?;
    // With --into, the pack's own keys are followed.
    let packs = bones.packs(identifier, played.as_ref().filter(|_| args.into.is_none()))?;
    *clip = played.map(|(_, short)| short);
    Ok(packs.library())
}

/// The geometry that `convert` would read, and whether its entity was asked for and not only found.
fn choose<'a>(
    library: &'a Library,
    own: Option<&str>,
    options: &BedrockOptions,
    reporter: &Reporter,
) -> Result<(Subject<'a>, bool)> {
    let mut log = ReadLog::default();
    let chosen = bedrock::Subject::choose(library, own, options, &mut log)?;
    let geometry = chosen.geometry.ok_or_else(|| {
        Diagnostic::new("no geometry was found, so the bones have no pivots").with_cure("name its file with --geometry")
    })?;
    reporter.warn_all(&log.warnings);
    Ok((Subject::new(library, geometry, chosen.entity)?, chosen.is_whole))
}

/// The folders that `--into` and `--behavior-pack` name, and the packs in them.
fn pack_folders(args: &RigArgs) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = args.into.iter().chain(&args.behavior_pack).cloned().collect();
    for pack in folders.clone().iter().filter_map(|folder| Pack::from_folder(folder, false).ok()) {
        folders
            .extend(pack.names().filter_map(|name| name.strip_suffix("/manifest.json")).map(|name| pack.path_of(name)));
    }
    folders
}

fn open_packs(into: &Path, args: &RigArgs) -> Result<Library> {
    let mut library = Library::default();
    for folder in [into].into_iter().chain(args.behavior_pack.as_deref()) {
        if !folder.is_dir() {
            let refusal = Diagnostic::new("this is not a folder").in_file(folder);
            return Err(refusal.with_cure("name the pack's folder; unzip an .mcpack or an .mcaddon first"));
        }
        library.add(Pack::from_folder(folder, args.read.allow_outside)?.inside()?);
    }
    Ok(library)
}

fn install(subject: &Subject, script: &Script, args: &RigArgs, reporter: &Reporter) -> Result<()> {
    let library = subject.library;
    let folders: Vec<_> = library.roots().iter().map(|root| library.packs()[root.pack].path_of(&root.prefix)).collect();
    let mut packs: Vec<_> =
        folders.iter().map(|folder| PackBuilder::for_scripts(folder, args.force.on_edit())).collect();
    let mut warnings = animc_targeting::install(subject, script, packs.iter_mut().collect())?;
    let mut changes = args.force.changes(&[], args.read.allow_outside);
    for (folder, pack) in folders.iter().zip(packs) {
        changes.put(folder, Content::Folder(pack.finish(&mut warnings)?))?;
    }
    let mut paths = changes.stale();
    paths.retain(|path| !path.ends_with(animc_files::record::FILE_NAME));
    changes.commit()?;
    reporter.warn_all(&warnings);
    paths.iter().for_each(|path| reporter.line(format_args!("wrote {}", path.display())));
    if paths.is_empty() {
        reporter.line("the pack has this script already");
    }
    reporter.json(json!({ "written": paths.iter().map(|path| path_json(path)).collect::<Vec<_>>() }));
    Ok(())
}
