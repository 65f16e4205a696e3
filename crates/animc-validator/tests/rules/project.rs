//! A small add-on with no fault, and the edits that plant one.

use std::collections::BTreeMap;
use std::fs;

use animc_project::checks::{Budget, Validate};
use animc_validator::{Finding, Settings};

pub const ANIMATION: &str = "rp/animations/arm.json";
pub const CONTROLLER: &str = "rp/animation_controllers/arm.json";
pub const ENTITY: &str = "rp/entity/arm.json";
pub const GEOMETRY: &str = "rp/models/entity/arm.json";
pub const RENDER: &str = "rp/render_controllers/arm.json";
pub const MANIFEST: &str = "rp/manifest.json";
pub const BEHAVIOUR: &str = "bp/entities/arm.json";
pub const LOGIC: &str = "bp/animation_controllers/logic.json";
pub const GLTF: &str = "hop.gltf";

const FILES: [(&str, &str); 13] = [
    (
        ANIMATION,
        r#"{"format_version": "1.8.0", "animations": {"animation.arm.wave": {"loop": true, "animation_length": 1.0,
        "sound_effects": {"0.5": {"effect": "swish", "locator": "tip"}}, "particle_effects": {"0.25": {"effect": "dust"}},
        "bones": {"arm": {"rotation": {"0.0": [0, 0, 0], "0.5": [0, 0, 40], "1.0": [0, 0, 0]}}}},
        "animation.arm.reach": {"loop": true, "bones": {"root": {"position": ["v.reach", 0, 0]}}}}}"#,
    ),
    (
        CONTROLLER,
        r#"{"format_version": "1.10.0", "animation_controllers": {"controller.animation.arm": {"initial_state": "rest",
        "states": {"rest": {"transitions": [{"waving": "q.is_on_ground"}]},
        "waving": {"animations": ["wave"], "transitions": [{"rest": "!q.is_on_ground"}], "blend_transition": 0.2}}}}}"#,
    ),
    (
        ENTITY,
        r#"{"format_version": "1.10.0", "minecraft:client_entity": {"description": {"identifier": "demo:arm",
        "materials": {"default": "entity"}, "textures": {"default": "textures/entity/arm"},
        "geometry": {"default": "geometry.arm"}, "render_controllers": ["controller.render.arm"],
        "sound_effects": {"swish": "demo.swish"}, "particle_effects": {"dust": "demo:dust"},
        "animations": {"wave": "animation.arm.wave", "reach": "animation.arm.reach", "main": "controller.animation.arm"},
        "scripts": {"pre_animation": ["v.reach = q.property('demo:x') * 16;"], "animate": ["main", "reach"]}}}}"#,
    ),
    (
        GEOMETRY,
        r#"{"format_version": "1.16.0", "minecraft:geometry": [{"description": {"identifier": "geometry.arm",
        "visible_bounds_width": 3, "visible_bounds_height": 3, "visible_bounds_offset": [0, 1, 0]},
        "bones": [{"name": "root"}, {"name": "arm", "parent": "root", "pivot": [0, 4, 0], "locators": {"tip": [0, 12, 0]},
        "cubes": [{"origin": [-1, 4, -1], "size": [2, 8, 2], "uv": [0, 0]}]}]}]}"#,
    ),
    (
        RENDER,
        r#"{"format_version": "1.8.0", "render_controllers": {"controller.render.arm": {"geometry": "Geometry.default",
        "arrays": {"textures": {"Array.skins": ["Texture.default"]}},
        "materials": [{"*": "Material.default"}], "textures": ["Array.skins[q.variant]"]}}}"#,
    ),
    (
        MANIFEST,
        r#"{"format_version": 2, "header": {"name": "rp", "uuid": "3f1c7a52-8d0e-4b6a-9c11-5a2e7d90b400",
        "version": [1, 0, 0], "min_engine_version": [1, 26, 0]},
        "modules": [{"type": "resources", "uuid": "3f1c7a52-8d0e-4b6a-9c11-5a2e7d90b401", "version": [1, 0, 0]}]}"#,
    ),
    (
        BEHAVIOUR,
        r#"{"format_version": "1.26.0", "minecraft:entity": {"description": {"identifier": "demo:arm",
        "properties": {"demo:x": {"type": "float", "range": [-4.0, 4.0], "default": 0.0, "client_sync": true}},
        "animations": {"logic": "controller.animation.logic"}, "scripts": {"animate": [{"logic": "q.is_alive"}]}},
        "events": {"demo:go": {"sequence": [{"set_property": {"demo:x": 1}}]}}}}"#,
    ),
    (
        LOGIC,
        r#"{"format_version": "1.10.0", "animation_controllers": {"controller.animation.logic": {"states": {"default":
        {"on_entry": ["/say hi", "@s demo:go"], "transitions": [{"default": "q.property('demo:x')"}]}}}}}"#,
    ),
    ("rp/particles/dust.json", r#"{"particle_effect": {"description": {"identifier": "demo:dust"}}}"#),
    ("rp/sounds/sound_definitions.json", r#"{"sound_definitions": {"demo.swish": {}}}"#),
    ("rp/textures/entity/arm.png", ""),
    ("package.json", "{\"a file\": \"of another tool\", \"a file\": 1}"),
    (
        GLTF,
        r#"{"asset": {"version": "2.0"}, "nodes": [{"children": [1]}, {"name": "ball"}],
        "buffers": [{"uri": "hop.bin", "byteLength": 48}],
        "bufferViews": [{"buffer": 0, "byteLength": 12}, {"buffer": 0, "byteOffset": 12, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "SCALAR"},
        {"bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "animations": [{"channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
        "samplers": [{"input": 0, "output": 1}]}]}"#,
    ),
];

#[derive(Clone)]
pub struct Project {
    pub files: BTreeMap<String, Vec<u8>>,
    pub validate: Validate,
    pub budget: Budget,
}

pub fn good() -> Project {
    let files = FILES.iter().map(|&(name, text)| (name.to_owned(), text.into())).collect();
    Project { files, validate: Validate::default(), budget: Budget::default() }.hop([0.0, 0.5, 1.0], [0.0, 1.0, 0.0])
}

/// The good project with one piece of text replaced.
pub fn edit(file: &str, old: &str, new: &str) -> Project {
    good().edit(file, old, new)
}

impl Project {
    pub fn edit(self, file: &str, old: &str, new: &str) -> Self {
        let text = String::from_utf8(self.files[file].clone()).unwrap();
        assert!(text.contains(old), "{old} is not in {file}");
        self.with(file, text.replacen(old, new, 1))
    }

    pub fn with(mut self, file: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.insert(file.to_owned(), bytes.into());
        self
    }

    pub fn moved(mut self, file: &str, to: &str) -> Self {
        let bytes = self.files.remove(file).unwrap();
        self.with(to, bytes)
    }

    /// Sets the keys of the glTF.
    pub fn hop(self, times: [f32; 3], heights: [f32; 3]) -> Self {
        let numbers = times.into_iter().chain(heights.into_iter().flat_map(|height| [0.0, height, 0.0]));
        self.with("hop.bin", numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>())
    }

    pub fn findings(&self) -> Vec<Finding> {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in &self.files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        let settings = Settings::new(folder.path(), &self.validate, std::slice::from_ref(&self.budget)).unwrap();
        animc_validator::validate(&[folder.path().to_owned()], &settings).findings
    }

    pub fn codes(&self) -> Vec<&'static str> {
        let mut codes: Vec<_> = self.findings().iter().map(|finding| finding.rule.code).collect();
        codes.sort_unstable();
        codes.dedup();
        codes
    }
}
