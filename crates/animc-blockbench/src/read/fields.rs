//! Typed values from a project's JSON. As in Blockbench, what is absent or null has its default.

use animc_core::limits::MAX_MAGNITUDE;
use animc_files::json::{Json, Kind, Member, Problem};
use glam::DVec3;

pub(super) type Result<T> = std::result::Result<T, Problem>;

pub(super) fn wrong_type(json: &Json, wanted: &str) -> Problem {
    let found = match &json.kind {
        Kind::Null => "null".to_owned(),
        Kind::Bool(flag) => flag.to_string(),
        Kind::Number(number) => format!("the number {number:?}"),
        Kind::String(text) => format!("the string {:?}", &text[..text.floor_char_boundary(40)]),
        Kind::Array(items) => format!("an array of {}", items.len()),
        Kind::Object(_) => "an object".to_owned(),
    };
    let help = "mend it, or save the project again from Blockbench";
    Problem::new("wrong-type", json.span, format!("expected {wanted}, found {found}"), help)
}

pub(super) fn over_limit(json: &Json, limit: usize, what: &str) -> Problem {
    Problem::new("limit", json.span, format!("there are more than {limit} {what}"), "split the project")
}

pub(super) fn to_number(json: &Json) -> Result<f64> {
    let number = match &json.kind {
        // JavaScript saves NaN as null.
        Kind::Null => Some(0.0),
        Kind::String(text) => text.trim().parse().ok(),
        _ => json.as_f64(),
    };
    let number = number.ok_or_else(|| wrong_type(json, "a number"))?;
    if number.abs() <= MAX_MAGNITUDE { Ok(number) } else { Err(wrong_type(json, "a number within a billion")) }
}

pub(super) fn to_numbers<const N: usize>(json: &Json) -> Result<[f64; N]> {
    if json.items().len() != N {
        return Err(wrong_type(json, &format!("an array of {N} numbers")));
    }
    let mut numbers = [0.0; N];
    for (number, item) in numbers.iter_mut().zip(json.items()) {
        *number = to_number(item)?;
    }
    Ok(numbers)
}

/// An object of the project.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fields<'a>(pub &'a Json);

impl<'a> Fields<'a> {
    pub fn of(json: &'a Json) -> Result<Self> {
        if json.is_object() { Ok(Self(json)) } else { Err(wrong_type(json, "an object")) }
    }

    pub fn get(self, key: &str) -> Option<&'a Json> {
        self.0.get(key).filter(|json| json.kind != Kind::Null)
    }

    pub fn object(self, key: &str) -> Result<Option<Self>> {
        self.get(key).map(Self::of).transpose()
    }

    /// The members of an object.
    pub fn members(self, key: &str) -> Result<Vec<&'a Member>> {
        Ok(self.object(key)?.map_or_else(Vec::new, |object| object.0.unique_members()))
    }

    pub fn list(self, key: &str) -> Result<&'a [Json]> {
        match self.get(key) {
            Some(json) if !json.is_array() => Err(wrong_type(json, "an array")),
            found => Ok(found.map_or(&[], Json::items)),
        }
    }

    pub fn objects(self, key: &str) -> Result<Vec<Self>> {
        self.list(key)?.iter().map(Self::of).collect()
    }

    pub fn text(self, key: &str) -> Result<&'a str> {
        self.get(key).map_or(Ok(""), |json| json.as_str().ok_or_else(|| wrong_type(json, "a string")))
    }

    pub fn flag(self, key: &str) -> Result<Option<bool>> {
        let Some(json) = self.get(key) else { return Ok(None) };
        match json.kind {
            Kind::Bool(flag) => Ok(Some(flag)),
            Kind::Number(number) => Ok(Some(number != 0.0)),
            _ => Err(wrong_type(json, "true or false")),
        }
    }

    pub fn is_on(self, key: &str) -> Result<bool> {
        Ok(self.flag(key)? == Some(true))
    }

    pub fn is_off(self, key: &str) -> Result<bool> {
        Ok(self.flag(key)? == Some(false))
    }

    pub fn number(self, key: &str) -> Result<Option<f64>> {
        self.get(key).map(to_number).transpose()
    }

    pub fn vector_or(self, key: &str, default: DVec3) -> Result<DVec3> {
        self.get(key).map_or(Ok(default), |json| to_numbers(json).map(DVec3::from_array))
    }

    pub fn vector(self, key: &str) -> Result<DVec3> {
        self.vector_or(key, DVec3::ZERO)
    }
}
