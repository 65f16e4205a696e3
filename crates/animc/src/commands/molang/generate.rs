//! From a rig on disk to a script, and with `--into` back to disk.

use std::path::{Path, PathBuf};

use animc_addon::PackBuilder;
use animc_bedrock::files::Entity;
use animc_bedrock::pack::Found;
use animc_bedrock::{Library, Pack};
use animc_converter::formats::bedrock;
use animc_converter::{BedrockOptions, Input, OutputFormat, ReadLog, WriteOptions};
use animc_core::{Diagnostic, Result};
use animc_files::Content;
use animc_files::names::Identifier;
use animc_targeting::{Bones, Goal, Installer, Request, Script, Subject};
use serde_json::json;

use super::{RigArgs, show};
use crate::disk::Lock;
use crate::report::{Reporter, Status, path_json};

pub fn run(args: &RigArgs, mut request: Request, reporter: &Reporter) -> Result<Status> {
    let _lock = Lock::take(&pack_folders(args), reporter);
    let (input, options) = (Input::open(&args.rig)?, args.read.options(true)?.bedrock);
    let (is_bedrock, in_rig) = (input.format.is_bedrock(), |error: Diagnostic| error.in_file(&args.rig));
    let (library, own) = if is_bedrock {
        bedrock::open_with_geometry(&input, &options, &mut ReadLog::default())?
    } else {
        (convert(args, &mut request, reporter).map_err(in_rig)?, None)
    };
    let for_rig = if is_bedrock { options.clone() } else { BedrockOptions::default() };
    let mut warnings = Vec::new();
    let mut subject = choose(&library, own.as_deref(), &for_rig, &mut warnings).map_err(in_rig)?;

    let packs = args.into.as_deref().map(|into| open_packs(into, args, &options)).transpose()?;
    if let (Some(packs), Some(into)) = (&packs, &args.into) {
        warnings.clear();
        subject = installed_subject(packs, &subject, &options, &request.bone, &mut warnings)
            .map_err(|it| it.in_file(into))?;
    } else if !is_bedrock {
        // What the entity will play is not known before it is converted.
        request.entity_scale = request.entity_scale.or(Some(subject.entity_scale()?));
        subject.follows_entity = false;
    }
    reporter.warn_all(&warnings);
    let entity = subject.entity.filter(|_| is_bedrock || packs.is_some());
    if let Some(entity) = entity {
        let assumed = request.entity_scale.clone().or((!subject.follows_entity).then(|| [1.0; 3].map(Into::into)));
        if assumed.is_some_and(|assumed| subject.entity_scale().is_ok_and(|own| own != assumed)) {
            let warning =
                Diagnostic::new(format!("{} has another scale than the script is written for", entity.identifier));
            reporter.warn(&warning.with_cure("name it with --entity, and leave --entity-scale out"));
        }
        if !subject.follows_entity
            && request.during.is_empty()
            && !(entity.animate.is_empty() && entity.legacy_controllers.is_empty())
        {
            let warning = Diagnostic::new(format!(
                "the script is for the bare geometry, and does not follow what {} plays",
                entity.identifier
            ));
            reporter.warn(&warning.with_cure("name it with --entity, or give its pack as RIG"));
        }
    }

    let in_subject = |error: Diagnostic| error.in_file(args.into.as_ref().unwrap_or(&args.rig));
    let entity = entity.map(|entity| entity.item.identifier.as_str());
    let scripts = match packs {
        Some(_) => install(&subject, &request, args, reporter),
        None => animc_targeting::generate(&subject, &request),
    };
    let scripts = scripts.map_err(in_subject)?;
    for script in &scripts {
        reporter.warn_all(&script.warnings);
        if packs.is_none() {
            reporter.text(&show::to_paste(script, entity));
        }
    }
    reporter.json(animc_targeting::document(&scripts, entity));
    let comment = if packs.is_some() { "" } else { "// " };
    for (index, script) in scripts.iter().enumerate() {
        let again = if index > 0 { format!(" ({}, written anew to follow it)", script.name) } else { String::new() };
        reporter.line(format_args!(
            "{comment}{}{again}: {}, {} operations a frame",
            script.bone,
            script.miss,
            script.operations()
        ));
    }
    Ok(Status::Done)
}

/// The subject of `packs` that stands for the rig's: the geometry that the game will pose is theirs.
fn installed_subject<'a>(
    packs: &'a Library,
    rig: &Subject,
    options: &BedrockOptions,
    bone: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Subject<'a>> {
    let identifier = &rig.geometry.identifier;
    let is_there =
        packs.all_with_bases(|file| &file.geometries).any(|it| it.identifier.eq_ignore_ascii_case(identifier));
    let named = rig.entity.filter(|_| rig.follows_entity).map(|entity| &entity.item.identifier.value);
    let is_listed = |id: &&String| packs.entities().any(|entity| entity.identifier.value == **id);
    let mut wanted = options.clone();
    wanted.geometry = is_there.then(|| identifier.value.clone());
    wanted.entity = options.entity.clone().or(named.filter(is_listed).cloned());
    let mut subject = choose(packs, None, &wanted, warnings)?;
    // The rig may be one of several files that define the entity.
    let is_same_file =
        |it: &Found<Entity>| rig.entity.is_some_and(|own| rig.follows_entity && own.source.text == it.source.text);
    if let Some(entity) = packs.entities().find(is_same_file).filter(|_| options.entity.is_none()) {
        subject.entity = Some(entity);
    }
    (subject.follows_entity, subject.follows_render_controllers) = (true, options.geometry.is_none());
    if !subject.has_the_pivots_of(rig, bone) {
        warnings.push(Diagnostic::new(format!(
            "{bone:?} lies otherwise in this pack than in the rig; the script is for the pack"
        )));
    }
    Ok(subject)
}

/// The pack that `convert` would write, with the request's bone and clips renamed as they are there.
fn convert(args: &RigArgs, request: &mut Request, reporter: &Reporter) -> Result<Library> {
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
    let played: Vec<_> = request.during.iter().map(|name| bones.clip(name)).collect::<Result<_>>()?;
    let identifier = Identifier::choose(None, &Input::stem_of(&args.rig))?;
    // With --into, the pack's own keys are followed.
    let packs = bones.packs(identifier, if args.into.is_none() { &played } else { &[] })?;
    request.during = played.into_iter().map(|(_, short)| short).collect();
    Ok(packs.library())
}

/// The geometry that `convert` would read. Its entity is followed if it was asked for, and not only found.
fn choose<'a>(
    library: &'a Library,
    own: Option<&str>,
    options: &BedrockOptions,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Subject<'a>> {
    let mut log = ReadLog::default();
    let chosen = bedrock::Subject::choose(library, own, options, &mut log)?;
    let geometry = chosen.geometry.ok_or_else(|| {
        let refusal = Diagnostic::new("no geometry was found, so the bones have no pivots");
        refusal.with_cure("name its file with --geometry, or its pack with --base")
    })?;
    // The script says which of the missing animations matter.
    warnings.extend(log.warnings.into_iter().filter(|warning| warning.code() != Some("missing-animation")));
    let mut subject = Subject::new(library, geometry, chosen.entity)?;
    subject.follows_entity = chosen.is_whole || options.entity.is_some();
    subject.follows_render_controllers = options.geometry.is_none();
    Ok(subject)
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

fn open_packs(into: &Path, args: &RigArgs, options: &BedrockOptions) -> Result<Library> {
    let mut library = Library::default();
    for folder in [into].into_iter().chain(args.behavior_pack.as_deref()) {
        if !folder.is_dir() {
            let refusal = Diagnostic::new("this is not a folder").in_file(folder);
            return Err(refusal.with_cure("name the pack's folder; unzip an .mcpack or an .mcaddon first"));
        }
        library.add(Pack::from_folder(folder, args.read.allow_outside)?.inside()?);
    }
    for base in &options.bases {
        library.add_base(Pack::open(base, args.read.allow_outside)?);
    }
    Ok(library)
}

fn install(subject: &Subject, request: &Request, args: &RigArgs, reporter: &Reporter) -> Result<Vec<Script>> {
    let library = subject.library;
    let roots = library.roots().iter().filter(|root| !root.is_base);
    let folders: Vec<_> = roots.map(|root| library.packs()[root.pack].path_of(&root.prefix)).collect();
    let mut packs: Vec<_> =
        folders.iter().map(|folder| PackBuilder::for_scripts(folder, args.force.on_edit())).collect();
    let mut builders: Vec<_> = packs.iter_mut().collect();
    let mut installer = Installer::new(subject)?;
    let scripts = installer.add(&mut builders, request)?;
    installer.remember(&mut builders)?;
    let (mut changes, mut warnings) = (args.force.changes(&[], args.read.allow_outside), Vec::new());
    animc_addon::raise_versions(&mut packs)?;
    for pack in packs {
        let folder = pack.folder.root().map(Path::to_owned).unwrap_or_default();
        changes.put(&folder, Content::Folder(pack.finish(&mut warnings)?))?;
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
    Ok(scripts)
}
