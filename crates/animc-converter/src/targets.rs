//! Outputs with scripts that put bones on points of the world.

use animc_addon::Packs;
use animc_bedrock::Pack;
use animc_core::{Diagnostic, Result, Validated};
use animc_files::names::{Identifier, legal};
use animc_files::{Content, Written};
use animc_targeting::{Bones, Goal, Installer, Point, Request, Script, Subject, record_name};

use crate::formats::bedrock;
use crate::{Destination, OutputFormat, WriteOptions};

/// Whether the output gets scripts, or is a pack whose entity has some that must follow its new clips.
pub(crate) fn are_needed(options: &WriteOptions, destination: &Destination) -> bool {
    let is_entity =
        options.format == OutputFormat::Bedrock && options.bedrock.rig.is_none() && options.bedrock.profile.is_none();
    let identifier = Identifier::choose(options.name.as_deref(), &destination.stem).ok().filter(|_| is_entity);
    let record =
        destination.existing.as_ref().zip(identifier).map(|(pack, id)| pack.join(record_name(&id.to_string())));
    !options.targets.is_empty() || record.is_some_and(|record| record.is_file())
}

pub(crate) fn write(asset: &Validated, options: &WriteOptions, destination: &Destination) -> Result<Written> {
    if options.format == OutputFormat::Datapack || options.bedrock.profile.is_some() {
        let message = "--target writes Molang for a Bedrock entity, and this output is for Java Edition";
        return Err(Diagnostic::new(message).with_cure("leave --target out"));
    }
    let identifier = Identifier::choose(options.name.as_deref(), &destination.stem)?;
    let is_pack = matches!(options.format, OutputFormat::Bedrock | OutputFormat::Mcaddon);
    let precision = if is_pack { options.precision() } else { WriteOptions::new(OutputFormat::Bedrock).precision() };
    let mut bones = Bones::new(asset, options.bedrock.clone(), precision)?;
    let requests = requests(&options.targets, &mut bones, &identifier)?;

    // A pack for the user's own rig holds only animations.
    let has_entity = options.format == OutputFormat::Mcaddon || (is_pack && options.bedrock.rig.is_none());
    let (scripts, mut written);
    if has_entity {
        let mut export =
            bedrock::export(asset, &WriteOptions { bedrock: bones.options, ..options.clone() }, destination)?;
        scripts = install(&mut export.packs, &identifier, &requests, options.format == OutputFormat::Bedrock)?;
        written = export.finish()?;
    } else {
        scripts = install(&mut bones.packs(identifier.clone(), &[])?, &identifier, &requests, false)?;
        written = (options.format.row().write)(asset, options, destination)?;
        written.warnings.extend(bones.keep_warning());
    }
    if scripts.is_empty() {
        return Ok(written);
    }
    for script in &scripts {
        written.warnings.extend(script.warnings.iter().cloned());
        written.summary.push(format!("{} on target", script.bone));
    }
    if options.format == OutputFormat::Bedrock && scripts.iter().any(|script| !script.properties().is_empty()) {
        let warning = Diagnostic::new("a resource pack cannot declare the properties that --target reads");
        written.warnings.push(warning.with_cure("copy them from the .molang.json beside it, or use --to mcaddon"));
    }
    let document = animc_targeting::document(&scripts, Some(&identifier.to_string()));
    written.details.insert("targets".to_owned(), document["miss"].clone());
    written.beside.push((".molang.json".to_owned(), Content::File(animc_files::json::print(&document).into())));
    Ok(written)
}

/// The scripts, parents first. A folder may have more scripts added later, so it keeps a record of these.
fn install(packs: &mut Packs, identifier: &Identifier, requests: &[Request], is_folder: bool) -> Result<Vec<Script>> {
    let mut library = packs.library();
    // The entity may be the user's, and play animations that this run has not written.
    if let Some(folder) = packs.resources.folder.root().filter(|folder| folder.is_dir()) {
        library.add_base(Pack::from_folder(folder, false)?);
    }
    let subject = Subject::of_entity(&library, &identifier.to_string())?;
    let mut requests = requests.to_vec();
    requests.sort_by_key(|it| subject.skeleton.find(&it.bone).map(|joint| subject.skeleton.lineage(joint).count()));
    let (mut installer, mut scripts) = (Installer::new(&subject)?, Vec::new());
    let builders = &mut [&mut packs.resources, &mut packs.behavior];
    let warnings = installer.refresh(builders);
    builders[0].warnings.extend(warnings);
    for request in &requests {
        scripts.push(installer.add(builders, request)?.swap_remove(0));
    }
    if is_folder {
        installer.remember(builders)?;
    }
    Ok(scripts)
}

fn requests(targets: &[(String, Option<Point>)], bones: &mut Bones, identifier: &Identifier) -> Result<Vec<Request>> {
    let mut requests: Vec<Request> = Vec::new();
    for (name, point) in targets {
        let bone = bones.require(name, 0)?;
        let default = || Point::Property(format!("{}:{}", identifier.namespace(), legal(&bone, "bone")));
        let at = point.clone().unwrap_or_else(default);
        requests.push(Request::new(bone, Goal::Target { at }));
    }
    let mut bones: Vec<String> = requests.iter().map(|request| request.bone.to_lowercase()).collect();
    bones.sort();
    if let Some(twice) = bones.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Diagnostic::new(format!("{:?} has two targets", twice[0])).with_cure("target each bone once"));
    }
    Ok(requests)
}
