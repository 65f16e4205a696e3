//! What expressions give, and what an entity remembers between them.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// What a render controller chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Resource {
    Geometry,
    Material,
    Texture,
}

impl Resource {
    /// The word before the dot.
    pub fn namespace(self) -> &'static str {
        match self {
            Self::Geometry => "geometry",
            Self::Material => "material",
            Self::Texture => "texture",
        }
    }
}

/// An identifier in lower case. It carries a hash, so that looking it up compares integers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    hash: u64,
    text: Arc<str>,
}

impl Name {
    /// The name that `text` spells in any case.
    pub fn new(text: &str) -> Self {
        let text = text.to_ascii_lowercase();
        let fnv = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
        Self { hash: text.bytes().fold(0xCBF2_9CE4_8422_2325, fnv), text: text.into() }
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// The host's handle for an entity, which `->` reads through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntityId(pub u64);

/// The result of an expression. Cloning one is cheap.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number. Truth values are 1 and 0.
    Number(f32),
    /// A string.
    Text(Arc<str>),
    /// Named members.
    Struct(Arc<BTreeMap<Name, Value>>),
    /// A render controller's array, or a query's list of entities.
    Array(Arc<[Value]>),
    /// Another entity.
    Entity(EntityId),
    /// A geometry, material or texture, by its short name.
    Resource(Resource, Name),
}

impl Value {
    /// The number 0, which is also what anything missing reads as.
    pub const ZERO: Self = Self::Number(0.0);

    /// A struct of these members.
    pub fn structure<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Struct(Arc::new(members.into_iter().map(|(name, value)| (Name::new(name), value)).collect()))
    }

    /// The number, or 0 for any other value.
    pub fn number(&self) -> f32 {
        if let Self::Number(number) = self { *number } else { 0.0 }
    }

    /// The string, if it is one.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Only the number 0 is false; NaN is true.
    pub fn is_true(&self) -> bool {
        *self != Self::ZERO
    }

    /// The member at the end of `path`.
    pub fn member(&self, path: &[Name]) -> Option<&Self> {
        path.iter()
            .try_fold(self, |value, name| if let Self::Struct(members) = value { members.get(name) } else { None })
    }

    /// Sets the member at the end of `path`. Structs arise by use, in place of whatever was there.
    pub(crate) fn set_member(&mut self, path: &[Name], value: Self) {
        let Some((name, rest)) = path.split_first() else {
            *self = value;
            return;
        };
        let mut members = match std::mem::replace(self, Self::ZERO) {
            Self::Struct(members) => members,
            _ => Arc::default(),
        };
        Arc::make_mut(&mut members).entry(name.clone()).or_insert(Self::ZERO).set_member(rest, value);
        *self = Self::Struct(members);
    }

    pub(crate) fn member_count(&self) -> usize {
        let Self::Struct(members) = self else { return 0 };
        members.values().map(|member| 1 + member.member_count()).sum()
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Number(f32::from(u8::from(truth)))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Adding 0 turns -0 into 0.
            Self::Number(number) => write!(f, "{}", number + 0.0),
            Self::Text(text) => write!(f, "'{text}'"),
            Self::Struct(members) => {
                let members: Vec<_> = by_name(members).map(|(name, value)| format!("{name}: {value}")).collect();
                write!(f, "{{{}}}", members.join(", "))
            }
            Self::Array(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Entity(EntityId(id)) => write!(f, "entity {id}"),
            Self::Resource(resource, name) => write!(f, "{}.{name}", resource.namespace()),
        }
    }
}

fn by_name(values: &BTreeMap<Name, Value>) -> impl Iterator<Item = (&str, &Value)> {
    values.iter().map(|(name, value)| (&**name, value)).collect::<BTreeMap<_, _>>().into_iter()
}

/// The `variable.*` values of one entity, and its random numbers, which are the same on every run.
#[derive(Clone, Debug)]
pub struct Memory {
    pub(crate) variables: BTreeMap<Name, Value>,
    pub(crate) step_limit: u64,
    random_state: u64,
}

impl Default for Memory {
    fn default() -> Self {
        Self { variables: BTreeMap::new(), step_limit: crate::DEFAULT_STEP_LIMIT, random_state: 0 }
    }
}

impl Memory {
    /// Chooses another sequence of random numbers.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { random_state: seed, ..self }
    }

    /// Sets how many steps the loops of one evaluation may take.
    #[must_use]
    pub fn with_step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, ..self }
    }

    /// Reads a variable or a member by its path without the namespace: `speed`, `target.x`.
    pub fn get(&self, path: &str) -> Option<&Value> {
        let (name, members) = split_path(path);
        self.variables.get(&name)?.member(&members)
    }

    /// Sets a variable or a member by its path without the namespace.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) {
        let (name, members) = split_path(path);
        self.variables.entry(name).or_insert(Value::ZERO).set_member(&members, value.into());
    }

    /// The variables, in the order of their names.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &Value)> {
        by_name(&self.variables)
    }

    /// A number from 0 up to but not including 1, by SplitMix64.
    pub fn random(&mut self) -> f32 {
        self.random_state = self.random_state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.random_state ^ (self.random_state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed >> 40) as f32 / (1 << 24) as f32
    }
}

pub(crate) fn split_path(path: &str) -> (Name, Vec<Name>) {
    let mut parts = path.splitn(crate::MAX_MEMBERS, '.');
    (Name::new(parts.next().unwrap_or_default()), parts.map(Name::new).collect())
}
