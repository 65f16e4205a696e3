//! What animation needs to know of behaviour entities and manifests.

use animc_files::json::{Json, Member, Text};
use animc_molang::Version;

use super::reader::Reader;

/// An entity of a behaviour pack.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Behaviour {
    pub identifier: Text,
    pub properties: Vec<Property>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    pub name: Text,
    pub kind: PropertyKind,
    /// A number, a flag, an enum's value or Molang.
    pub default: Option<Json>,
    /// Two numbers, or none.
    pub range: Vec<Json>,
    /// Of an enum.
    pub values: Vec<Text>,
    pub client_sync: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyKind {
    Float,
    Int,
    Bool,
    Enum,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manifest {
    pub uuid: Text,
    pub min_engine_version: Option<Version>,
    /// The type and the UUID of each.
    pub modules: Vec<(Text, Text)>,
    /// The UUIDs of the packs that it needs.
    pub dependencies: Vec<Text>,
}

impl Behaviour {
    pub(super) fn read(reader: &mut Reader, json: &Json) -> Option<Self> {
        reader.object(json)?;
        let description = reader.required(json, "description", Reader::object)?;
        Some(Self {
            identifier: reader.required(description, "identifier", Reader::text)?,
            properties: reader.map_in(description, "properties", Property::read),
        })
    }
}

impl Property {
    fn read(reader: &mut Reader, member: &Member) -> Option<Self> {
        let json = reader.record(&member.value, "type default range values client_sync")?;
        let kind = reader.required(json, "type", |reader, kind| match kind.as_str() {
            Some("float") => Some(PropertyKind::Float),
            Some("int") => Some(PropertyKind::Int),
            Some("bool") => Some(PropertyKind::Bool),
            Some("enum") => Some(PropertyKind::Enum),
            _ => reader.wrong(kind, "\"float\", \"int\", \"bool\" or \"enum\""),
        })?;
        let range = |reader: &mut Reader, range: &Json| match range.items() {
            [low, high] if low.as_f64().and(high.as_f64()).is_some() => Some(range.items().to_vec()),
            _ => reader.wrong(range, "an array of 2 numbers"),
        };
        Some(Self {
            name: member.key.clone(),
            kind,
            default: json.get("default").cloned(),
            range: match kind {
                PropertyKind::Float | PropertyKind::Int => reader.required(json, "range", range).unwrap_or_default(),
                PropertyKind::Bool | PropertyKind::Enum => Vec::new(),
            },
            values: reader.list_in(json, "values", Reader::text),
            client_sync: reader.field(json, "client_sync", Reader::flag).unwrap_or_default(),
        })
    }
}

impl Manifest {
    pub(super) fn read(reader: &mut Reader, root: &Json) -> Option<Self> {
        let header = reader.required(root, "header", Reader::object)?;
        reader.required(header, "name", Reader::text);
        reader.required(header, "version", Reader::version);
        Some(Self {
            uuid: reader.required(header, "uuid", Reader::text).unwrap_or_default(),
            min_engine_version: reader.field(header, "min_engine_version", Reader::version),
            modules: reader.list_in(root, "modules", |reader, module| {
                reader.object(module)?;
                Some((reader.required(module, "type", Reader::text)?, reader.required(module, "uuid", Reader::text)?))
            }),
            dependencies: reader.list_in(root, "dependencies", |reader, pack| reader.field(pack, "uuid", Reader::text)),
        })
    }

    /// Whether it is that of a behaviour pack.
    pub fn is_behaviour(&self) -> bool {
        self.modules.iter().any(|(kind, _)| matches!(kind.as_str(), "data" | "script"))
    }
}
