//! The kinds of definition that a pack holds. A new one is a variant and a row.

use animc_files::json::Json;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Animation,
    Controller,
    RenderController,
    Geometry,
    ClientEntity,
    ServerEntity,
    Attachable,
    Item,
}

pub(super) struct Row {
    pub folder: &'static str,
    pub suffix: &'static str,
    /// The member of the file that holds the definitions.
    pub key: &'static str,
    format_version: &'static str,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Animation,
        Self::Controller,
        Self::RenderController,
        Self::Geometry,
        Self::ClientEntity,
        Self::ServerEntity,
        Self::Attachable,
        Self::Item,
    ];

    pub(super) fn row(self) -> Row {
        let row = |folder, suffix, key, format_version| Row { folder, suffix, key, format_version };
        match self {
            Self::Animation => row("animations", ".animation.json", "animations", "1.8.0"),
            Self::Controller => {
                row("animation_controllers", ".animation_controllers.json", "animation_controllers", "1.10.0")
            }
            Self::RenderController => {
                row("render_controllers", ".render_controllers.json", "render_controllers", "1.8.0")
            }
            Self::Geometry => row("models/entity", ".geo.json", "minecraft:geometry", "1.16.0"),
            Self::ClientEntity => row("entity", ".entity.json", "minecraft:client_entity", "1.10.0"),
            Self::ServerEntity => row("entities", ".json", "minecraft:entity", "1.26.0"),
            Self::Attachable => row("attachables", ".attachable.json", "minecraft:attachable", "1.10.0"),
            Self::Item => row("items", ".json", "minecraft:item", "1.26.0"),
        }
    }

    pub(super) fn is_entity(self) -> bool {
        matches!(self, Self::ClientEntity | Self::ServerEntity)
    }

    /// What the record calls a definition.
    pub(super) fn record_key(self, id: &str) -> String {
        format!("#{}/{id}", self.row().key)
    }

    /// A whole file around a table of definitions, or around one of any other kind.
    pub fn file(self, content: Value) -> Value {
        let content = if self == Self::Geometry { Value::Array(vec![content]) } else { content };
        Value::from_iter([("format_version", self.row().format_version.into()), (self.row().key, content)])
    }

    /// The definitions of a file by their ids.
    pub(super) fn definitions(self, root: &Json) -> Vec<(&str, &Json)> {
        fn described(item: &Json) -> Option<(&str, &Json)> {
            Some((item.at(&["description", "identifier"])?.as_str()?, item))
        }
        let Some(content) = root.get(self.row().key) else { return Vec::new() };
        match self {
            Self::Animation | Self::Controller | Self::RenderController => {
                content.unique_members().into_iter().map(|member| (member.key.as_str(), &member.value)).collect()
            }
            Self::Geometry => content.items().iter().filter_map(described).collect(),
            Self::ClientEntity | Self::ServerEntity | Self::Attachable | Self::Item => {
                described(content).into_iter().collect()
            }
        }
    }

    /// The path to a definition in a file that has it.
    pub(super) fn path(self, root: &Json, id: &str) -> Vec<String> {
        let key = self.row().key;
        let step = match self {
            Self::Animation | Self::Controller | Self::RenderController => Some(id.to_owned()),
            Self::Geometry => {
                let is_it = |item: &Json| item.at(&["description", "identifier"]).and_then(Json::as_str) == Some(id);
                let index = root.get(key).and_then(|list| list.items().iter().position(is_it));
                Some(index.unwrap_or_default().to_string())
            }
            Self::ClientEntity | Self::ServerEntity | Self::Attachable | Self::Item => None,
        };
        [key.to_owned()].into_iter().chain(step).collect()
    }
}
