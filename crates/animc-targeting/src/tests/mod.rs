//! Scripts are installed in a pack, and the pack is played and measured here, apart from the generators' own verification.

mod behaviour;
mod random_rigs;

use animc_bedrock::player::Player;
use animc_bedrock::space::{file_to_model, model_to_world};
use animc_core::Result;
use animc_files::json;
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

use super::*;

fn at() -> Point {
    "property:demo:at".parse().unwrap()
}

/// An entity whose clip, if it has one, plays while `v.paused` is not set.
fn pack(bones: &Value, clip: Option<&Value>, scale: f64) -> Files {
    let mut description = json!({
        "identifier": "demo:rig",
        "geometry": { "default": "geometry.rig" },
        "scripts": { "scale": scale.to_string() },
    });
    if clip.is_some() {
        description["animations"] = json!({ "clip": "animation.rig.clip" });
        description["scripts"]["animate"] = json!([{ "clip": "!(v.paused ?? 0)" }]);
    }
    let files = [
        ("entity/rig.json", json!({ "minecraft:client_entity": { "description": description } })),
        (
            "models/rig.json",
            json!({ "minecraft:geometry": [{ "description": { "identifier": "geometry.rig" }, "bones": bones }] }),
        ),
        ("animations/rig.json", json!({ "animations": { "animation.rig.clip": clip.unwrap_or(&json!({})) } })),
    ];
    files.map(|(name, file)| (name.to_owned(), json::print(&file).into_bytes())).into()
}

/// Puts a script for the bare geometry into the pack, as a user would.
fn paste(pack: &mut animc_files::FolderBuilder, script: &Script) -> Result<()> {
    let path = |keys: &[&'static str]| [&["minecraft:client_entity", "description"], keys].concat();
    pack.edit_json("entity/rig.json", |file| {
        file.set(&path(&["scripts", "initialize"]), &json!(script.initialize))?;
        file.set(&path(&["scripts", "pre_animation"]), &json!(script.pre_animation))?;
        file.set(&path(&["animations", "script"]), &json!("animation.script"))?;
        file.push(&path(&["scripts", "animate"]), &json!("script"))
    })?;
    pack.edit_json("animations/rig.json", |file| {
        let definition = script.animations.first().map_or(json!({}), ScriptAnimation::definition);
        file.set(&["animations", "animation.script"], &definition)?;
        script.clip_fields().try_for_each(|(clip, key, value)| file.set(&["animations", clip, key], &json!(value)))
    })
}

type Files = std::collections::BTreeMap<String, Vec<u8>>;

/// An entity in a world.
struct Game {
    player: Player,
    script: Script,
    position: DVec3,
    yaw: f64,
}

impl Game {
    fn start(files: Files, request: Request) -> Result<Self> {
        let mut packs = animc_addon::Packs::default();
        packs.resources.folder.output.files = files;
        let library = packs.library();
        let subject = Subject::of_entity(&library, "demo:rig")?;
        let script = if request.during.is_empty() {
            Installer::new(&subject)?.add(&mut [&mut packs.resources, &mut packs.behavior], &request)?.remove(0)
        } else {
            let request = Request { entity_scale: Some(subject.entity_scale()?), ..request };
            let script = generate(&Subject { follows_entity: false, ..subject }, &request)?.remove(0);
            paste(&mut packs.resources.folder, &script)?;
            script
        };
        let library = packs.library();
        let (player, _) = Player::for_entity(&library, library.entities().next().unwrap())?;
        Ok(Self { player, script, position: DVec3::ZERO, yaw: 0.0 })
    }

    fn set(&mut self, name: &str, point: DVec3) {
        for (axis, value) in ["x", "y", "z"].into_iter().zip(point.as_vec3().to_array()) {
            self.player.inputs.set_property(&format!("demo:{name}_{axis}"), value);
        }
    }

    fn frame(&mut self, seconds: f64) {
        self.player.inputs.set_placement(self.position, self.yaw);
        self.player.advance(seconds).unwrap();
        let faults = self.player.unset().iter().filter(|name| !name.starts_with("query."));
        assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
    }

    fn matrix(&self, bone: &str) -> DAffine3 {
        let pose = self.player.pose()[self.player.skeleton().find(bone).unwrap()];
        model_to_world(self.position, self.yaw, self.player.scale().x) * pose
    }

    fn pivot(&self, bone: &str) -> DVec3 {
        self.matrix(bone).translation
    }

    /// In pixels, from a place of a bone's frame to a point of the world.
    fn miss(&self, bone: &str, place: DVec3, point: DVec3) -> f64 {
        self.matrix(bone).transform_point3(file_to_model(place)).distance(point) * 16.0
    }

    fn angles(&self, bone: &str) -> DVec3 {
        self.player.offsets()[self.player.skeleton().find(bone).unwrap()].rotation
    }
}
