//! The server's side: entity properties, and the script-API modules. Names enter a module only as JSON strings.

use animc_core::Diagnostic;
use animc_files::json::{print, vector};
use glam::DVec3;
use serde_json::{Value, json};

use super::code::AXES;
use super::formula::WORLD_EDGE;
use super::request::{Feed, Request};

/// A point that the server sends to clients as three properties.
#[derive(Clone, Debug)]
pub(super) struct Synced {
    name: String,
    feed: Option<Feed>,
    /// Where the bone rests, in file space.
    pivot: DVec3,
    scale: DVec3,
    is_pitched: bool,
}

impl Synced {
    pub fn new(name: &str, request: &Request, is_fed: bool, pivot: DVec3, warnings: &mut Vec<Diagnostic>) -> Self {
        let feed = request.feed.filter(|_| is_fed);
        let unheeded = &mut Vec::new();
        let scale = constant_scale(request, if feed == Some(Feed::Ground) { warnings } else { unheeded });
        Self { name: name.to_owned(), feed, pivot, scale, is_pitched: request.body_pitch.is_some() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The game drops all of an entity's properties if a float among them has no decimal point.
    pub fn declarations(&self) -> [(String, Value); 3] {
        let declaration =
            json!({ "type": "float", "range": [-WORLD_EDGE, WORLD_EDGE], "default": 0.0, "client_sync": true });
        AXES.map(|axis| (format!("{}_{axis}", self.name), declaration.clone()))
    }

    pub fn helper(&self, entity: Option<&str>) -> String {
        let constants = [
            ("POINT", json!(self.name)),
            ("TYPE", json!(entity)),
            ("FEED", json!(self.feed.map(Feed::name))),
            ("PIVOT", vector(self.pivot, 4)),
        ];
        module(include_str!("js/point.js"), &constants, self.scale, self.is_pitched)
    }
}

/// The entity's scale as far as the server can know it.
pub(super) fn constant_scale(request: &Request, warnings: &mut Vec<Diagnostic>) -> DVec3 {
    if request.scale().iter().any(|scale| scale.constant().is_none()) {
        let warning = Diagnostic::new("the entity's scale is Molang, which the server cannot run, so it takes 1 there");
        warnings.push(warning.with_cure("edit SCALE in the module, or give --entity-scale as a number"));
    }
    request.scale().each_ref().map(|scale| scale.constant().unwrap_or(1.0)).into()
}

/// A template with its constants filled in, and the function that takes a point of the model to the world.
pub(super) fn module(template: &str, constants: &[(&str, Value)], scale: DVec3, is_pitched: bool) -> String {
    let placement = [("SCALE", vector(scale, 7)), ("IS_PITCHED", json!(is_pitched))];
    let declare = |(name, value): &(&str, Value)| format!("const {name} = {};", print(value).trim_end());
    let declarations: Vec<_> = placement.iter().chain(constants).map(declare).collect();
    format!("{}\n{}", template.replacen("/* constants */", &declarations.join("\n"), 1), include_str!("js/place.js"))
}
