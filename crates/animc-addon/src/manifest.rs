//! The manifests of the two packs.

use animc_bedrock::SCRIPT_API;
pub use animc_bedrock::SCRIPT_ENTRY;
use animc_files::names::Identifier;
use serde_json::{Value, json};
use uuid::Uuid;

/// The oldest game that the packs ask for, and the format of the behavior entity.
pub const ENGINE: [u32; 3] = [1, 26, 0];
const VERSION: [u32; 3] = [1, 0, 0];
/// All of animc's UUIDs derive from this one. If it changed, every world would lose its packs.
const SEED: Uuid = Uuid::from_u128(0x6b1f_4c0e_93d2_4a57_8e61_a9c3_27f0_d5b4);

fn uuid(identifier: &Identifier, part: &str) -> String {
    Uuid::new_v5(&SEED, format!("{identifier}/{part}").as_bytes()).to_string()
}

fn manifest(identifier: &Identifier, pack: &str, module: &str) -> Value {
    json!({
        "format_version": 2,
        "header": {
            "name": format!("{} {pack}", identifier.id()),
            "description": format!("/summon {identifier}"),
            "uuid": uuid(identifier, pack),
            "version": VERSION,
            "min_engine_version": ENGINE,
        },
        "modules": [{"type": module, "uuid": uuid(identifier, &format!("{pack}/module")), "version": VERSION}],
    })
}

pub fn resources(identifier: &Identifier) -> Value {
    manifest(identifier, "resources", "resources")
}

pub fn behavior(identifier: &Identifier, has_scripts: bool) -> Value {
    let mut manifest = manifest(identifier, "behavior", "data");
    let mut dependencies = vec![json!({"uuid": uuid(identifier, "resources"), "version": VERSION})];
    if has_scripts {
        let uuid = uuid(identifier, "scripts");
        let scripts = json!({"type": "script", "language": "javascript", "entry": SCRIPT_ENTRY, "uuid": uuid, "version": VERSION});
        manifest["modules"] = json!([manifest["modules"][0].take(), scripts]);
        dependencies.push(json!({"module_name": "@minecraft/server", "version": SCRIPT_API}));
    }
    manifest["dependencies"] = dependencies.into();
    manifest
}
