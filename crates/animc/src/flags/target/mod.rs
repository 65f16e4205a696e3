//! `convert --target`.

mod bones;

use std::sync::{Arc, OnceLock};

use animc_addon::{Hook, Packs};
use animc_converter::{Destination, OutputFormat, WriteOptions};
use animc_core::{Diagnostic, Result, Validated};
use animc_files::names::{Identifier, legal};
use animc_files::{Content, Written};
use animc_targeting;
use animc_targeting::{Goal, Point, Request, Script};

pub use bones::Bones;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Molang")]
pub struct TargetArgs {
    /// Also write NAME.molang.json, a script that puts the bone on a world point: X,Y,Z or property:NS:NAME. Bedrock
    /// outputs get it installed (repeatable) [default point: properties named after the bone]
    #[arg(long = "target", value_name = "BONE[=POINT]", value_parser = target)]
    targets: Vec<(String, Option<Point>)>,
}

fn target(text: &str) -> Result<(String, Option<Point>)> {
    let Some((bone, point)) = text.split_once('=') else { return Ok((text.to_owned(), None)) };
    Ok((bone.to_owned(), Some(point.parse()?)))
}

impl TargetArgs {
    /// Which nodes become bones depends on the boxes.
    pub fn needs_model(&self) -> bool {
        !self.targets.is_empty()
    }

    /// [`animc_converter::write`], with the scripts that are asked for.
    pub fn write(&self, asset: &Validated, options: &WriteOptions, destination: &Destination) -> Result<Written> {
        if self.targets.is_empty() {
            return animc_converter::write(asset, options, destination);
        }
        if options.format == OutputFormat::Datapack || options.bedrock.profile.is_some() {
            return Err(Diagnostic::new(
                "--target writes Molang for a Bedrock entity, and this output is for Java Edition",
            )
            .with_cure("leave --target out"));
        }
        let identifier = Identifier::choose(options.name.as_deref(), &destination.stem)?;
        let is_pack = matches!(options.format, OutputFormat::Bedrock | OutputFormat::Mcaddon);
        let usual = WriteOptions { bedrock: options.bedrock.clone(), ..WriteOptions::new(OutputFormat::Bedrock) };
        let mut bones = Bones::new(asset, if is_pack { options.clone() } else { usual })?;
        let requests = self.requests(&mut bones, &identifier)?;

        // A pack for the user's own rig holds only animations.
        let has_entity = options.format == OutputFormat::Mcaddon || (is_pack && options.bedrock.rig.is_none());
        let (scripts, mut written) = if has_entity {
            write_installed(asset, bones.options(), destination, requests)?
        } else {
            let mut packs = bones.packs(identifier.clone(), None)?;
            let scripts = install(&mut packs, &requests)?;
            let mut written = animc_converter::write(asset, options, destination)?;
            written.warnings.extend(bones.keep_warning());
            (scripts, written)
        };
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

    fn requests(&self, bones: &mut Bones, identifier: &Identifier) -> Result<Vec<Request>> {
        let mut requests: Vec<Request> = Vec::new();
        for (name, point) in &self.targets {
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
}

fn install(packs: &mut Packs, requests: &[Request]) -> Result<Vec<Script>> {
    animc_targeting::install_requests(
        &mut packs.resources,
        &mut packs.behavior,
        &packs.identifier.to_string(),
        requests,
    )
}

fn write_installed(
    asset: &Validated,
    options: &WriteOptions,
    destination: &Destination,
    requests: Vec<Request>,
) -> Result<(Vec<Script>, Written)> {
    let (scripts, mut options) = (Arc::new(OnceLock::new()), options.clone());
    let installed = Arc::clone(&scripts);
    options.bedrock.hook =
        Some(Hook::new(move |packs| install(packs, &requests).map(|done| drop(installed.set(done)))));
    let written = animc_converter::write(asset, &options, destination)?;
    Ok((scripts.get().cloned().unwrap_or_default(), written))
}
