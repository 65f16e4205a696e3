//! The building blocks of the file's types: values that know their place, and tables that keep their order.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::str::FromStr;

use animc_core::Diagnostic;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// Gives a wrapper the schema of another type.
macro_rules! schema_of {
    ($wrapper:ident, $like:ty $(, $bound:path)?) => {
        impl<T $(: $bound)?> JsonSchema for $wrapper<T> {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                <$like>::schema_name()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                generator.subschema_for::<$like>()
            }
        }
    };
}

/// A value and its byte offset in the file. `Debug` leaves the offset out, so moving a line changes no fingerprint.
#[derive(Clone)]
pub struct At<T> {
    pub value: T,
    pub offset: usize,
}

schema_of!(At, T, JsonSchema);

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for At<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = toml::Spanned::<T>::deserialize(deserializer)?;
        Ok(Self { offset: spanned.span().start, value: spanned.into_inner() })
    }
}

/// A name, and where it stands.
pub type Name = At<String>;

/// Named things, in the order of the file.
#[derive(Clone, Debug)]
pub struct Table<T>(pub Vec<(Name, T)>);

schema_of!(Table, std::collections::BTreeMap<String, T>, JsonSchema);

impl<T> Table<T> {
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|(name, _)| name.as_str())
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Table<T> {
    type Target = [(Name, T)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = Table<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a table of names")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Table<T>, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Table)
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}

/// A name, or else a `T`. Unlike an untagged enum of serde's, it keeps the places and the errors inside the `T`.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged, inline, description = "")]
pub enum NameOr<T> {
    Name(String),
    Other(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for NameOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::IntoDeserializer;

        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = NameOr<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a name in quotes")
            }

            fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
                Ok(NameOr::Name(name.to_owned()))
            }

            fn visit_i64<E: Error>(self, number: i64) -> Result<Self::Value, E> {
                T::deserialize(number.into_deserializer()).map(NameOr::Other)
            }

            fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
                T::deserialize(number.into_deserializer()).map(NameOr::Other)
            }

            fn visit_bool<E: Error>(self, flag: bool) -> Result<Self::Value, E> {
                T::deserialize(flag.into_deserializer()).map(NameOr::Other)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                T::deserialize(SeqAccessDeserializer::new(list)).map(NameOr::Other)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(NameOr::Other)
            }
        }

        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// A string that holds a `T`, such as the length `"2cm"`.
#[derive(Clone, Copy, Debug)]
pub struct Text<T>(pub T);

schema_of!(Text, String);

/// Parts the message of an error inside serde from its help.
pub(super) const HELP_MARK: &str = "\n\t";

impl<'de, T: FromStr<Err = Diagnostic>> Deserialize<'de> for Text<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A bare number gets the type's own message, which asks for its unit.
        let text = match NameOr::<f64>::deserialize(deserializer)? {
            NameOr::Name(text) => text,
            NameOr::Other(number) => number.to_string(),
        };
        text.parse().map(Self).map_err(|error: Diagnostic| {
            let help = error.cure().map(|help| format!("{HELP_MARK}{help}")).unwrap_or_default();
            D::Error::custom(format_args!("{}{help}", error.message()))
        })
    }
}
