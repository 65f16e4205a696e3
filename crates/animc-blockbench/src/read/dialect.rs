//! How a project's version and model format change the meaning of its fields.

use animc_bedrock::files::ChannelKind;
use animc_core::Diagnostic;
use animc_files::json::{Json, Problem};
use glam::DVec3;

use super::fields::{Fields, Result, wrong_type};

const NEWEST_MAJOR_VERSION: u32 = 5;
/// The model formats in which all textures share the project's UV size, and a face need not name its texture. Any other
/// is read as `free`, as Blockbench does without its plugin.
const SHARED_UV_FORMATS: [&str; 11] = [
    "bedrock",
    "bedrock_block",
    "bedrock_old",
    "java_block",
    "modded_entity",
    "optifine_entity",
    "optifine_part",
    "skin",
    "animated_entity_model",
    "geckolib_model",
    "azure_model",
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    /// The `free` format, or one like it.
    pub is_generic: bool,
    /// The default of its cubes.
    pub box_uv: bool,
    /// Whether `shade: false` mirrors a box UV.
    pub mirrors_by_shade: bool,
    /// Whether a group's rest angle about Z has the other sign.
    pub negates_rest_z: bool,
    /// Whether keys are in model space, and not in that of Bedrock's files.
    has_model_space_keys: bool,
}

impl Dialect {
    pub fn of(root: Fields<'_>, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let missing = |what: &str| {
            let message = format!("the project has no {what}, so the signs of its keys are not known");
            Problem::new("missing-field", root.0.span, message, "save it again from Blockbench")
        };
        let meta = root.object("meta")?.ok_or_else(|| missing("\"meta\""))?;
        let stated = meta.get("format_version").or(meta.get("format")).ok_or_else(|| missing("\"format_version\""))?;
        let version = version(stated).ok_or_else(|| wrong_type(stated, "a version like \"4.10\""))?;
        let box_uv = meta.is_on("box_uv")?;
        // Animated Java states its own version, and took Blockbench 5's signs in 1.10.
        let maker = meta.get("format").and_then(Json::as_str).unwrap_or_default();
        let is_blueprint = maker.starts_with("animated") || root.get("blueprint_settings").is_some();
        if !is_blueprint && version[0] > NEWEST_MAJOR_VERSION {
            let message = format!("the project is of version {}, and is read as one of version 5", version[0]);
            warnings.push(Diagnostic::new(message).with_cure("check the result with `animc preview`"));
        }
        let format = meta.text("model_format")?;
        Ok(Self {
            is_generic: !SHARED_UV_FORMATS.contains(&format),
            box_uv,
            mirrors_by_shade: !is_blueprint && box_uv && version < [4, 5],
            negates_rest_z: !is_blueprint && version < [3, 2],
            has_model_space_keys: version >= if is_blueprint { [1, 10] } else { [5, 0] },
        })
    }

    /// What takes the values of a channel's keys to those of a Bedrock file.
    pub fn key_signs(self, kind: ChannelKind) -> DVec3 {
        match kind {
            ChannelKind::Position if self.has_model_space_keys => DVec3::new(-1.0, 1.0, 1.0),
            ChannelKind::Rotation if self.has_model_space_keys => DVec3::new(-1.0, -1.0, 1.0),
            _ => DVec3::ONE,
        }
    }
}

/// The major and the minor number.
fn version(json: &Json) -> Option<[u32; 2]> {
    // As a number, 4.10 cannot be told from 4.1. The two differ only in old meanings of `shade`.
    let text = json.as_str().map(str::to_owned).or_else(|| json.as_f64().map(|number| number.to_string()))?;
    let mut parts = text.trim().split(['.', '-', '+']).map(str::parse);
    Some([parts.next()?.ok()?, parts.next().unwrap_or(Ok(0)).ok()?])
}
