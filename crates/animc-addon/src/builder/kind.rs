//! The kinds of definition that a pack holds. A new one, such as an item, is a variant and a row.

use animc_files::json::Json;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Animation,
    Controller,
    Geometry,
    ClientEntity,
    ServerEntity,
}

pub(super) struct Row {
    pub folder: &'static str,
    pub suffix: &'static str,
    /// The member of the file that holds the definitions.
    pub key: &'static str,
    format_version: &'static str,
}

impl Kind {
    pub const ALL: [Self; 5] =
        [Self::Animation, Self::Controller, Self::Geometry, Self::ClientEntity, Self::ServerEntity];

    pub(super) fn row(self) -> Row {
        let row = |folder, suffix, key, format_version| Row { folder, suffix, key, format_version };
        match self {
            Self::Animation => row("animations", ".animation.json", "animations", "1.8.0"),
            Self::Controller => {
                row("animation_controllers", ".animation_controllers.json", "animation_controllers", "1.10.0")
            }
            Self::Geometry => row("models/entity", ".geo.json", "minecraft:geometry", "1.16.0"),
            Self::ClientEntity => row("entity", ".entity.json", "minecraft:client_entity", "1.10.0"),
            Self::ServerEntity => row("entities", ".json", "minecraft:entity", "1.26.0"),
        }
    }

    /// A whole file around `content`.
    pub(super) fn file(self, content: Value) -> Value {
        Value::from_iter([("format_version", self.row().format_version.into()), (self.row().key, content)])
    }

    /// The ids that a file defines, in its order.
    pub(super) fn ids(self, root: &Json) -> Vec<&str> {
        fn identifier(item: &Json) -> &str {
            item.at(&["description", "identifier"]).and_then(Json::as_str).unwrap_or_default()
        }
        let Some(content) = root.get(self.row().key) else { return Vec::new() };
        match self {
            Self::Animation | Self::Controller => content.members().iter().map(|member| member.key.as_str()).collect(),
            Self::Geometry => content.items().iter().map(identifier).collect(),
            Self::ClientEntity | Self::ServerEntity => vec![identifier(content)],
        }
    }
}
