//! For each rule, a project that fires it and nothing else, and a near miss that fires nothing.

use animc_converter::{Destination, OutputFormat, WriteOptions};
use animc_core::{Asset, Clip, Node, Rig};
use animc_files::Content;
use animc_project::checks::Budget;

use crate::project::*;

pub type Case = (&'static str, Project, Project);

/// A case whose two sides put different text in one place.
fn swap(code: &'static str, file: &str, old: &str, fires: &str, passes: &str) -> Case {
    (code, edit(file, old, fires), edit(file, old, passes))
}

fn molang(code: &'static str, fires: &str, passes: &str) -> Case {
    swap(code, ANIMATION, "v.reach", fires, passes)
}

const WAVE: &str = r#""rotation": {"0.0": [0, 0, 0], "0.5": [0, 0, 40], "1.0": [0, 0, 0]}"#;

fn keys(code: &'static str, channel: &str, fires: &str, passes: &str) -> Case {
    swap(code, ANIMATION, WAVE, &format!("\"{channel}\": {{{fires}}}"), &format!("\"{channel}\": {{{passes}}}"))
}

fn budget(code: &'static str, fires: Budget, passes: Budget) -> Case {
    (code, Project { budget: fires, ..good() }, Project { budget: passes, ..good() })
}

fn animc() -> Vec<u8> {
    let asset = Asset::new(Rig::new(vec![Node::new("a long name", None)]), vec![Clip::new("pose")]).validate().unwrap();
    match animc_converter::write(&asset, &WriteOptions::new(OutputFormat::Animc), &Destination::default())
        .unwrap()
        .content
    {
        Content::File(bytes) => bytes,
        Content::Folder(_) => unreachable!(),
    }
}

pub fn files() -> Vec<Case> {
    let mut flipped = animc();
    let middle = flipped.len() / 2;
    flipped[middle] ^= 1;
    let chain = |count: usize| (1..count).map(|next| format!("{{\"children\": [{next}]}}, ")).collect::<String>();
    let empty_zip = [&b"PK\x05\x06"[..], &[0; 18]].concat();
    let utf16: Vec<u8> = "\u{FEFF}{\"é\": 1}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![
        swap(
            "structure",
            GLTF,
            "\"count\": 3, \"type\": \"VEC3\"",
            "\"count\": 9, \"type\": \"VEC3\"",
            "\"type\": \"VEC3\", \"count\": 3",
        ),
        ("checksum", good().with("a.animc", flipped), good().with("a.animc", animc())),
        (
            "not-finite",
            good().hop([0.0, 0.5, 1.0], [0.0, f32::NAN, 0.0]),
            good().hop([0.0, 0.5, 1.0], [0.0, -0.0, 0.0]),
        ),
        ("key-order", good().hop([0.0, 1.0, 0.5], [0.0; 3]), good().hop([0.0, 0.5, 0.501], [0.0; 3])),
        swap("hierarchy", GLTF, "{\"name\": \"ball\"}", "{\"children\": [0]}", "{\"children\": [2]}, {}"),
        swap("limit", GLTF, "{\"children\": [1]}, ", &chain(1100), &chain(1000)),
        swap("damaged-part", GLTF, "\"translation\"", "\"colour\"", "\"scale\""),
        ("unsupported", good().with("a.glb", "PXR-USDC"), good().with("a.usdc", "PXR-USDC")),
        swap("unreadable", GLTF, "hop.bin", "gone.bin", "./hop.bin"),
        ("archive", good().with("a.mcpack", &b"PK\x03\x04"[..]), good().with("a.zip", &b"PK\x03\x04"[..])),
        ("manifest", good().with("a.mcpack", empty_zip), edit(MANIFEST, "3f1c7a52", "3F1C7A52")),
        ("encoding", good().with("rp/a.json", &b"{\"\xE9\": 1}"[..]), good().with("rp/a.json", utf16)),
        swap("json-syntax", ANIMATION, "true,", "true", "true, // on and on\n"),
        budget(
            "budget-bytes",
            Budget { bytes: Some(500), ..Budget::default() },
            Budget { bytes: Some(900), ..Budget::default() },
        ),
        budget(
            "budget-keys",
            Budget { keys: Some(3), ..Budget::default() },
            Budget { keys: Some(4), ..Budget::default() },
        ),
        budget(
            "budget-bones",
            Budget { bones: Some(1), ..Budget::default() },
            Budget { bones: Some(2), ..Budget::default() },
        ),
        budget(
            "budget-duration",
            Budget { duration: Some(0.9), ..Budget::default() },
            Budget { duration: Some(1.0), ..Budget::default() },
        ),
    ]
}

pub fn packs() -> Vec<Case> {
    let other = |id: &str| {
        good().with(
            "rp/animations/more.json",
            format!(r#"{{"format_version": "1.8.0", "animations": {{"{id}": {{}}}}}}"#),
        )
    };
    let turned = r#"{"up": {"uv": [0, 0], "uv_rotation": 90}}}"#;
    let legacy = |parent: &str| {
        let bones = format!(r#"[{{"name": "a", "parent": "{parent}", "binding": ""}}, {{"name": "b"}}]"#);
        good().with(
            "rp/models/old.json",
            format!(r#"{{"format_version": "1.8.0", "geometry.old": {{"bones": {bones}}}}}"#),
        )
    };
    let stray = |text: &str| good().with("rp/animations/index.json", text);
    let choice =
        |default: &str| format!(r#"true}}, "demo:y": {{"type": "enum", "values": ["a"], "default": "{default}"}}"#);
    let root = r#"{"name": "root"}"#;
    let bone = |code, fires: &str, passes: &str| {
        swap(code, GEOMETRY, root, &format!("{root}, {fires}"), &format!("{root}, {passes}"))
    };
    vec![
        swap("trailing-comma", ENTITY, "\"reach\"]", "\"reach\",]", "\"reach\" /* , */]"),
        swap(
            "duplicate-key",
            ANIMATION,
            "\"loop\": true,",
            "\"loop\": true, \"loop\": true,",
            "\"//\": 1, \"//\": 2, \"loop\": true,",
        ),
        keys("duplicate-key", "scale", r#""0.5": 1, "0.50": 1"#, r#""0.5": 1, "0.501": 1"#),
        swap("wrong-type", ANIMATION, "true", "7", "\"hold_on_last_frame\""),
        swap("wrong-type", GEOMETRY, "[2, 8, 2]", "[2, 8]", "[2, 8, 0]"),
        bone("missing-field", "{}", r#"{"name": "spare"}"#),
        ("missing-field", stray(r#"{"animation": {}}"#), stray(r#"{"files": [], "folders": []}"#)),
        (
            "missing-field",
            stray(r#"{"format_version": "1.8.0", "animation.a": {}}"#),
            stray(r#"{"format_version": "1.8.0"}"#),
        ),
        swap("missing-field", MANIFEST, "\"modules\"", "\"module\"", "\"metadata\": {}, \"modules\""),
        swap("property-limit", BEHAVIOUR, "true}", &choice("b"), &choice("q.is_baby ? 'a' : 'a'")),
        swap("unknown-field", GEOMETRY, "\"pivot\"", "\"pivott\"", "\"_pivot\""),
        (
            "format-version",
            edit(GEOMETRY, "[0, 0]}", turned),
            edit(GEOMETRY, "[0, 0]}", turned).edit(GEOMETRY, "1.16.0", "1.21.0"),
        ),
        ("wrong-folder", good().moved(ENTITY, "rp/entities/arm.json"), good().moved(ENTITY, "rp/entity/mobs/arm.json")),
        swap("manifest", MANIFEST, "b401", "b4", "b402"),
        (
            "duplicate-id",
            other("animation.arm.wave").edit("rp/animations/more.json", "{}", "{\"loop\": true}"),
            other("animation.arm.wave2"),
        ),
        ("illegal-id", other("animation.wave.剑"), other("animation.wave.jian")),
        ("unsafe-name", other("animation.Wave"), other("animation.wave_2.v1.0")),
        bone("unsafe-name", r#"{"name": "left arm"}"#, r#"{"name": "Left-Arm.001"}"#),
        bone("case-clash", r#"{"name": "ROOT"}"#, r#"{"name": "ROOT2"}"#),
        bone("duplicate-bone", root, r#"{"name": "tip"}"#),
        bone("poly-mesh", r#"{"name": "a", "poly_mesh": {}}"#, r#"{"name": "a", "texture_meshes": []}"#),
        swap("missing-parent", GEOMETRY, "\"parent\": \"root\"", "\"parent\": \"rot\"", "\"parent\": \"Root\""),
        bone("parent-cycle", r#"{"name": "a", "parent": "a"}"#, r#"{"name": "a", "parent": "arm"}"#),
        ("own-parent", legacy("a"), legacy("b")),
        swap("cube-pivot", GEOMETRY, "\"uv\"", "\"rotation\": [9, 0, 0], \"uv\"", "\"rotation\": [0, 0, 0], \"uv\""),
        swap("float-property", BEHAVIOUR, "\"default\": 0.0", "\"default\": 0", "\"default\": \"0\""),
        swap("property-limit", BEHAVIOUR, "\"default\": 0.0", "\"default\": 4.5", "\"default\": 4.0"),
    ]
}

const ITEM: &str = "bp/items/rod.json";
const ICONS: &str = "rp/textures/item_texture.json";
const ATTACHABLE: &str = "rp/attachables/rod.json";

/// [`swap`] in the good project with a held item.
fn in_item(code: &'static str, file: &str, old: &str, fires: &str, passes: &str) -> Case {
    let item = r#"{"format_version": "1.26.0", "minecraft:item": {"description": {"identifier": "demo:rod"},
        "components": {"minecraft:icon": "demo:rod"}}}"#;
    let attachable = r#"{"format_version": "1.10.0", "minecraft:attachable": {"description": {"identifier": "demo:rod",
        "materials": {"default": "entity", "enchanted": "entity_alphatest_glint"},
        "textures": {"default": "textures/entity/arm", "enchanted": "textures/misc/enchanted_item_glint"},
        "geometry": {"default": "geometry.arm"}, "render_controllers": ["controller.render.item_default"]}}}"#;
    let manifest = String::from_utf8(good().files[MANIFEST].clone()).unwrap();
    let project = (good().with(ITEM, item).with(ATTACHABLE, attachable))
        .with(ICONS, r#"{"texture_data": {"demo:rod": {"textures": "textures/items/demo/rod"}}}"#)
        .with("rp/textures/items/demo/rod.png", "")
        .with("bp/manifest.json", manifest.replace("resources", "data").replace("3f1c", "4f1c"));
    (code, project.clone().edit(file, old, fires), project.edit(file, old, passes))
}

pub fn references() -> Vec<Case> {
    let plainly_drawn = || edit(ENTITY, "render.arm", "render.default");
    vec![
        swap("missing-geometry", ENTITY, "geometry.arm", "geometry.leg", "geometry.humanoid.custom"),
        swap("missing-animation", ENTITY, "animation.arm.wave", "animation.arm.wav", "animation.common.look_at_target"),
        swap("missing-render-controller", ENTITY, "render.arm", "render.leg", "render.default"),
        swap("missing-texture", ENTITY, "entity/arm", "entity/leg", "entity/steve"),
        swap("texture-case", ENTITY, "entity/arm", "entity/Arm", "entity/arm.png"),
        swap("missing-particle", ENTITY, "demo:dust", "demo:dirt", "minecraft:heart_particle"),
        in_item("missing-icon", ITEM, "icon\": \"demo:rod", "icon\": \"demo:pole", "icon\": \"stick"),
        in_item("missing-texture", ICONS, "demo/rod", "demo/pole", "spear/pole"),
        in_item("missing-item", ATTACHABLE, "demo:rod", "demo:pole", "minecraft:stick"),
        in_item("missing-geometry", ATTACHABLE, "geometry.arm", "geometry.rod", "geometry.trident"),
        in_item("missing-short-name", ATTACHABLE, "enchanted\": \"tex", "glint\": \"tex", "Enchanted\": \"tex"),
        swap("missing-sound", ENTITY, "demo.swish", "demo.bang", "mob.cow.say"),
        swap("missing-short-name", CONTROLLER, "[\"wave\"]", "[\"wav\"]", "[\"Wave\"]"),
        swap("missing-short-name", RENDER, "Texture.default", "Texture.red", "texture.Default"),
        swap("missing-short-name", ANIMATION, "\"dust\"", "\"swish\"", "\"DUST\""),
        (
            "missing-short-name",
            plainly_drawn().edit(ENTITY, "{\"default\": \"tex", "{\"skin\": \"tex"),
            plainly_drawn(),
        ),
        swap("missing-bone", ANIMATION, "\"arm\"", "\"elbow\"", "\"ARM\""),
        swap("missing-bone", RENDER, "\"*\"", "\"leg*\"", "\"a*\""),
        swap("pattern-case", RENDER, "\"*\"", "\"Arm\"", "\"arm\""),
        swap("missing-locator", ANIMATION, "\"tip\"", "\"top\"", "\"\""),
        swap("missing-array", RENDER, "Array.skins[", "Array.skin[", "array.SKINS["),
        molang("missing-property", "q.property('demo:y')", "q.has_property('demo:y') ? q.property('demo:y') : 0"),
        swap("property-not-synced", BEHAVIOUR, "true}", "false}", "true}, \"demo:y\": {\"type\": \"bool\"}"),
    ]
}

/// The good project with a behaviour pack whose entry script is `main`, on this version of the script API.
fn scripted(api: &str, main: &str) -> Project {
    let manifest = format!(
        r#"{{"format_version": 2, "header": {{"name": "bp", "uuid": "3f1c7a52-8d0e-4b6a-9c11-5a2e7d90b402", "version": [1, 0, 0]}},
        "modules": [{{"type": "script", "entry": "scripts/main.js", "uuid": "3f1c7a52-8d0e-4b6a-9c11-5a2e7d90b403"}}],
        "dependencies": [{{"module_name": "@minecraft/server", "version": "{api}"}}]}}"#
    );
    good()
        .with("bp/manifest.json", manifest)
        .with("bp/scripts/main.js", main)
        .with("bp/scripts/lib/a.js", "import '../main';")
}

/// The good project with a switcher that plays `wave` for clip 1, and with this event.
fn switched(event: &str, number: u32) -> Project {
    let event = format!(r#""events": {{"{event}": {{"set_property": {{"demo:clip": {number}}}}}, "#);
    let property =
        r#""properties": {"demo:clip": {"type": "int", "range": [0, 2], "default": 0, "client_sync": true}, "#;
    let project = edit(BEHAVIOUR, "\"events\": {", &event).edit(BEHAVIOUR, "\"properties\": {", property);
    let project = project.edit(CONTROLLER, "\"q.is_on_ground", "\"q.property('demo:clip') == 1");
    project.edit(CONTROLLER, "animation.arm", "animation.arm.clips").edit(
        ENTITY,
        "controller.animation.arm",
        "controller.animation.arm.clips",
    )
}

pub fn server() -> Vec<Case> {
    let component = |fires: &str, passes: &str| {
        let with = |name: &str| {
            edit(BEHAVIOUR, "\"events\"", &format!(r#""component_groups": {{"a": {{"{name}": {{}}}}}}, "events""#))
        };
        ("unknown-component", with(fires), with(passes))
    };
    let import = |fires, passes| ("missing-import", scripted("2.0.0", fires), scripted("2.0.0", passes));
    let api = |old, new, main| ("script-api", scripted(old, main), scripted(new, main));
    vec![
        component("minecraft:behaviour.panic", "minecraft:behavior.panic"),
        component("minecraft:helth", "minecraft:of_a_later_game"),
        component("mincraft:health", "demo:health"),
        ("missing-clip", switched("demo:play_wave", 2), switched("demo:play_wave", 1)),
        ("missing-clip", switched("demo:play_reach", 1), switched("demo:reach", 1)),
        import("import './lib/b.js';", "import './lib/a.js'; // import './lib/b.js';"),
        import("export * from \"../a\";", "export * from \"lib/a\";"),
        import("import {} from '@minecraft/server-ui';", "import {} from '@minecraft/server';"),
        api("1.2.0", "1.4.0", "system.afterEvents.scriptEventReceive;"),
        api("1.5.0", "1.6.0", "entity.setProperty('a', 1);"),
        api("2.0.0", "2.0.0-beta", "player.camera.setFov();"),
        api("2.5.0", "2.6.0", "import { LinearSpline as Seat } from '@minecraft/server';"),
        (
            "script-api",
            scripted("1.5.0", "a.getProperty();"),
            scripted("1.5.0", "class A { getProperty() {} } a.getProperty(); a.setRotation?.();"),
        ),
        swap("missing-animation", BEHAVIOUR, "animation.logic", "animation.arm", "animation.Logic"),
        swap("missing-short-name", BEHAVIOUR, "{\"logic\": \"q.", "{\"logik\": \"q.", "{\"Logic\": \"q."),
        swap("missing-property", BEHAVIOUR, "{\"demo:x\": 1}", "{\"demo:y\": 1}", "{}"),
        swap("missing-property", LOGIC, "demo:x", "demo:y", "demo:x') + q.scoreboard('a"),
        swap("unknown-query", BEHAVIOUR, "q.is_alive", "q.is_alife", "q.anger_level"),
        swap(
            "misplaced-command",
            CONTROLLER,
            "\"blend_transition\": 0.2",
            "\"on_entry\": [\"/say hi\"]",
            "\"on_entry\": [\"v.a = 1;\"]",
        ),
    ]
}

pub fn animations() -> Vec<Case> {
    let smooth = |value: &str| format!(r#"{{"pre": {value}, "post": {value}, "lerp_mode": "catmullrom"}}"#);
    let (plain, molang) = (smooth("1"), smooth("\"v.reach\""));
    let held = |time: &str| format!(r#""0.0": {0}, "{time}": {0}"#, smooth("2"));
    let overriding =
        |value: &str| format!(r#""override_previous_animation": true, "bones": {{"arm": {{"scale": {value}}}, "root""#);
    vec![
        swap(
            "empty-bones",
            ANIMATION,
            r#", "bones": {"root": {"position": ["v.reach", 0, 0]}}"#,
            ", \"bones\": {}",
            "",
        ),
        swap("key-time", ANIMATION, "\"0.25\"", "\"0,25\"", "\".25\""),
        keys("unsorted-keys", "scale", r#""1.0": 1, "0.5": 1"#, r#""0.5": 1, "1": 1"#),
        keys("post-only-key", "scale", r#""0": 2, "1": {"post": 2}"#, r#""0": {"post": 2}, "1": 2"#),
        keys(
            "smooth-molang",
            "scale",
            &format!(r#""0": {molang}, "1": 1"#),
            &format!(r#""0": {}, "1": 1"#, smooth("\"2 - 1\"")),
        ),
        keys(
            "molang-near-smooth",
            "scale",
            &format!(r#""0": {plain}, "0.1": 1, "1": "v.reach""#),
            &format!(r#""0": {plain}, "0.1": 1, "0.2": 1, "1": "v.reach""#),
        ),
        keys("smooth-last-key", "scale", &held("0.5"), &held("1.0")),
        swap("zero-length", ANIMATION, "\"loop\": true, \"bones", "\"bones", "\"animation_length\": 1, \"bones"),
        keys("key-out-of-range", "scale", r#""-1": 1, "1": 1"#, r#""-0.0": 1, "1": 1"#),
        keys("key-out-of-range", "scale", r#""0": 1, "2": 1, "3": 1"#, r#""0": 1, "2": 1"#),
        swap("event-never-fires", ANIMATION, "\"0.25\"", "\"1.0\"", "\"0.99\""),
        swap("neutral-channel", ANIMATION, r#""bones": {"root""#, &overriding("1"), &overriding("1.01")),
        keys("loop-pop", "rotation", r#""0": [0, 0, 0], "1": [0, 30, 0]"#, r#""0": [0, 0, 0], "1": [0, 360, 0]"#),
        swap(
            "loop-pop",
            ANIMATION,
            WAVE,
            r#""rotation": [0, 0, "math.sin(q.anim_time * 90) * 40"]"#,
            r#""rotation": [0, 0, "math.sin(q.anim_time * 360) * 40"], "position": ["q.life_time", 0, 0]"#,
        ),
        swap(
            "outside-bounds",
            ANIMATION,
            WAVE,
            r#""position": ["math.sin(q.anim_time * 180) * 60", 0, 0]"#,
            r#""position": [60, 0, 0]}, "root": {"position": ["-v.reach", 0, 0]"#,
        ),
        keys(
            "sudden-jump",
            "rotation",
            r#""0": 0, "0.5": [9, 0, 0], "0.52": [99, 0, 0], "0.54": [9, 0, 0], "1": 0"#,
            r#""0": 0, "0.5": [9, 0, 0], "0.6": [99, 0, 0], "0.7": [9, 0, 0], "1": 0"#,
        ),
        keys(
            "sudden-jump",
            "position",
            r#""0": 0, "0.5": [1, 0, 0], "0.54": [17, 0, 0], "0.58": [18, 0, 0], "1": 0"#,
            r#""0": 0, "0.5": [1, 0, 0], "0.54": [17, 0, 0], "0.58": [29, 0, 0], "1": 0"#,
        ),
        ("sudden-jump", good().hop([0.0, 0.99, 1.0], [0.0, 0.1, 2.0]), good().hop([0.0, 0.01, 0.02], [0.0, 1.0, 2.0])),
        keys(
            "long-way",
            "rotation",
            r#""0": [0, 170, 0], "0.5": [0, -170, 0], "1": [0, 170, 0]"#,
            r#""0": [0, 0, 0], "0.9": [0, 330, 0], "1": [0, 360, 0]"#,
        ),
        keys(
            "outside-bounds",
            "position",
            r#""0": 0, "0.5": [40, 0, 0], "1": 0"#,
            r#""0": 0, "0.5": [30, 0, 0], "1": 0"#,
        ),
        swap("outside-bounds", GEOMETRY, "[0, 1, 0]", "[0, 16, 0]", "[0, 1.5, 0]"),
    ]
}

pub fn scripts() -> Vec<Case> {
    let waving = "\"animations\": [\"wave\"], ";
    let unnamed = || edit(CONTROLLER, "\"initial_state\": \"rest\",", "");
    let overriding = || edit(ANIMATION, "\"loop\": true,", "\"loop\": true, \"override_previous_animation\": true,");
    let named = || edit(CONTROLLER, "\"q.is_on_ground\"", "\"q.property('demo:x') == 'Toast'\"");
    let old = |molang: &str| edit(ANIMATION, "v.reach", molang).edit(MANIFEST, "[1, 26, 0]", "[1, 16, 0]");
    let script = ("bp/scripts/main.js", "entity.playAnimation('a', { stopExpression: 'v.other = 1; return 1;' });");
    vec![
        swap("empty-animations", CONTROLLER, waving, "\"animations\": [], ", ""),
        swap("missing-state", CONTROLLER, "{\"waving\"", "{\"wavin\"", "{\"Waving\""),
        (
            "no-initial-state",
            unnamed(),
            unnamed().edit(CONTROLLER, "\"rest\"", "\"default\"").edit(CONTROLLER, "\"rest\"", "\"default\""),
        ),
        swap("unreachable-state", CONTROLLER, "{\"waving\": ", "{\"rest\": ", "{\"rest\": \"0\"}, {\"waving\": "),
        swap("controller-cycle", CONTROLLER, "[\"wave\"]", "[\"main\"]", "[\"reach\"]"),
        ("override-in-fade", overriding(), overriding().edit(CONTROLLER, "0.2", "0")),
        molang("molang-syntax", "math.sin(v.reach * + ", "Math.Sin(V.Reach * 1.0f)"),
        swap("molang-syntax", ENTITY, "* 16;", "* ;", "* 16;\", \""),
        molang("missing-return", "v.a = 1; v.a * 2;", "v.a = 1; return v.a * 2;"),
        swap("missing-return", CONTROLLER, "!q.is_on_ground", "!q.is_on_ground;", "v.seen = 1;"),
        molang("not-finite", "math.sqrt(-1)", "1 / 0"),
        molang("unknown-function", "math.tan(1)", "math.atan(0.1)"),
        molang("function-arguments", "math.clamp(1, 2)", "math.clamp(1, 2, 3)"),
        molang("unknown-query", "q.is_babe", "Query.Is_Baby"),
        molang("query-arguments", "q.health(1)", "q.position(1)"),
        (
            "misplaced-query",
            edit(ANIMATION, "v.reach", "q.state_time"),
            edit(CONTROLLER, "!q.is_on_ground", "q.state_time"),
        ),
        molang("deprecated-query", "q.cardinal_block_face_placed_on", "q.block_face"),
        molang("unset-variable", "v.other", "(v.other ?? 0) + v.attack_time"),
        (
            "unset-variable",
            edit(ANIMATION, "v.reach", "v.other"),
            edit(ANIMATION, "v.reach", "v.other").with(script.0, script.1),
        ),
        ("molang-precedence", old("q.is_baby || q.is_alive && v.reach"), old("q.is_baby || (q.is_alive && v.reach)")),
        (
            "molang-precedence",
            old("q.is_baby ? 1 : v.reach ? 2 : 3"),
            edit(ANIMATION, "v.reach", "q.is_baby ? 1 : v.reach ? 2 : 3"),
        ),
        (
            "unset-variable",
            edit(ANIMATION, "v.reach", "v.state"),
            edit(ANIMATION, "v.reach", "v.state").edit(
                BEHAVIOUR,
                "\"properties",
                "\"runtime_identifier\": \"minecraft:cat\", \"properties",
            ),
        ),
        swap(
            "molang-syntax",
            GEOMETRY,
            "\"root\"}",
            "\"root\", \"binding\": \"rightItem\"}",
            "\"root\", \"binding\": \"q.item_slot_to_bone_name(c.item_slot)\"}",
        ),
        molang("molang-doubtful", "q.is_baby ?? 1", "v.reach ?? 1"),
        ("string-case", named(), named().edit(CONTROLLER, "1.10.0", "1.17.30")),
    ]
}
