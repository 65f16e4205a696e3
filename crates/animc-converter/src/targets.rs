//! Outputs with scripts that put bones on points of the world.

use animc_addon::Packs;
use animc_core::{Diagnostic, Result, Validated};
use animc_files::names::{Identifier, legal};
use animc_files::{Content, Written};
use animc_targeting::{Bones, Goal, Point, Request, Script, install_request};

use crate::formats::bedrock;
use crate::{Destination, OutputFormat, WriteOptions};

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
    let install = |packs: &mut Packs| -> Result<Vec<Script>> {
        requests.iter().map(|request| install_request(packs, &identifier.to_string(), request)).collect()
    };

    // A pack for the user's own rig holds only animations.
    let has_entity = options.format == OutputFormat::Mcaddon || (is_pack && options.bedrock.rig.is_none());
    let (scripts, mut written);
    if has_entity {
        let mut export =
            bedrock::export(asset, &WriteOptions { bedrock: bones.options, ..options.clone() }, destination)?;
        scripts = install(&mut export.packs)?;
        written = export.finish()?;
    } else {
        scripts = install(&mut bones.packs(identifier.clone(), None)?)?;
        written = (options.format.row().write)(asset, options, destination)?;
        written.warnings.extend(bones.keep_warning());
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

fn requests(targets: &[(String, Option<Point>)], bones: &mut Bones, identifier: &Identifier) -> Result<Vec<Request>> {
    let mut requests: Vec<Request> = Vec::new();
    for (name, point) in targets {
        let bone = bones.require(name, 0)?;
        let default = || Point::Property(format!("{}:{}", identifier.namespace(), legal(&bone, "bone")));
        let at = point.clone().unwrap_or_else(default);
        requests.push(Request::new(bone, Goal::Target { at }));
    }
    // A script counts on the parents of its bone being at rest.
    let skeleton = bones.skeleton();
    let joints: Vec<usize> = requests.iter().filter_map(|request| skeleton.find(&request.bone)).collect();
    for (index, &joint) in joints.iter().enumerate() {
        let mut others = joints.iter().enumerate().filter(|other| other.0 != index).map(|other| *other.1);
        if let Some(other) = others.find(|&other| skeleton.lineage(joint).any(|link| link == other)) {
            let [bone, other] = [joint, other].map(|joint| &skeleton.joints()[joint].name);
            return Err(Diagnostic::new(format!("the target on {other:?} would move {bone:?} off its own"))
                .with_cure("target each bone once, and no bone together with one of its parents"));
        }
    }
    Ok(requests)
}
