//! Takes typed values out of JSON and notes each that does not fit.

use animc_core::limits::{MAX_MAGNITUDE, MAX_SECONDS};
use animc_files::json::{Json, Kind, Member, Problem, Span, Text};
use animc_molang::Version;
use glam::{DVec2, DVec3};

/// The code of the one problem that loses nothing known.
pub const UNKNOWN_FIELD: &str = "unknown-field";

/// Whose rules a file is read by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Bedrock,
    GeckoLib,
}

/// A number, or Molang that gives one.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Number(f64),
    Molang(Box<Text>),
}

impl Expr {
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn as_molang(&self) -> Option<&Text> {
        if let Self::Molang(text) = self { Some(text) } else { None }
    }
}

#[derive(Default)]
pub(super) struct Reader {
    pub problems: Vec<Problem>,
    pub dialect: Dialect,
}

impl Reader {
    pub fn is_geckolib(&self) -> bool {
        self.dialect == Dialect::GeckoLib
    }

    pub fn wrong<T>(&mut self, json: &Json, wanted: &str) -> Option<T> {
        let found = match &json.kind {
            Kind::Null => "null".to_owned(),
            Kind::Bool(flag) => flag.to_string(),
            Kind::Number(number) if number.abs() > MAX_MAGNITUDE => format!("the number {number:e}"),
            Kind::Number(number) => format!("the number {number}"),
            Kind::String(text) => format!("the string {:?}", &text[..text.floor_char_boundary(40)]),
            Kind::Array(items) => format!("an array of {}", items.len()),
            Kind::Object(_) => "an object".to_owned(),
        };
        let message = format!("expected {wanted}, found {found}");
        self.problems.push(Problem::new("wrong-type", json.span, message, format!("write {wanted} here")));
        None
    }

    pub fn missing<T>(&mut self, object: &Json, key: &str) -> Option<T> {
        let bracket = Span { start: object.span.start, end: object.span.start + 1 };
        self.problems.push(Problem::new(
            "missing-field",
            bracket,
            format!("{key:?} is missing"),
            format!("add {key:?}"),
        ));
        None
    }

    pub fn object<'a>(&mut self, json: &'a Json) -> Option<&'a Json> {
        if json.is_object() { Some(json) } else { self.wrong(json, "an object") }
    }

    /// An object whose keys should be among the space-separated `known`. Mods add fields as they like.
    pub fn record<'a>(&mut self, json: &'a Json, known: &str) -> Option<&'a Json> {
        for Member { key, .. } in json.members() {
            let is_note = key.starts_with(['_', '$', '/', '#']) || key.ends_with("comment");
            if !is_note && !self.is_geckolib() && !known.split(' ').any(|name| name == key.as_str()) {
                let message = format!("the game knows no field {key} here");
                let problem = Problem::new(UNKNOWN_FIELD, key.span, message, "remove it");
                self.problems.push(problem.suggesting(key, known.split(' ')));
            }
        }
        self.object(json)
    }

    /// Reads a field that may be absent.
    pub fn field<'a, T>(
        &mut self,
        object: &'a Json,
        key: &str,
        read: impl FnOnce(&mut Self, &'a Json) -> Option<T>,
    ) -> Option<T> {
        read(self, object.get(key)?)
    }

    pub fn required<'a, T>(
        &mut self,
        object: &'a Json,
        key: &str,
        read: impl FnOnce(&mut Self, &'a Json) -> Option<T>,
    ) -> Option<T> {
        match object.get(key) {
            Some(value) => read(self, value),
            None => self.missing(object, key),
        }
    }

    pub fn list<T>(&mut self, json: &Json, mut read: impl FnMut(&mut Self, &Json) -> Option<T>) -> Vec<T> {
        if !json.is_array() {
            self.wrong::<()>(json, "an array");
        }
        json.items().iter().filter_map(|item| read(self, item)).collect()
    }

    pub fn map<T>(&mut self, json: &Json, mut read: impl FnMut(&mut Self, &Member) -> Option<T>) -> Vec<T> {
        self.object(json);
        let members = json.unique_members();
        // A channel may have very many keys, and doubling would waste up to half of their memory.
        let mut items = Vec::with_capacity(members.len());
        items.extend(members.into_iter().filter_map(|member| read(self, member)));
        items
    }

    /// [`Self::list`] of a field that may be absent.
    pub fn list_in<T>(&mut self, object: &Json, key: &str, read: impl FnMut(&mut Self, &Json) -> Option<T>) -> Vec<T> {
        object.get(key).map_or_else(Vec::new, |json| self.list(json, read))
    }

    /// [`Self::map`] of a field that may be absent.
    pub fn map_in<T>(&mut self, object: &Json, key: &str, read: impl FnMut(&mut Self, &Member) -> Option<T>) -> Vec<T> {
        object.get(key).map_or_else(Vec::new, |json| self.map(json, read))
    }

    /// One value, or an array of them.
    pub fn one_or_list<T>(&mut self, json: &Json, mut read: impl FnMut(&mut Self, &Json) -> Option<T>) -> Vec<T> {
        if json.is_array() { self.list(json, read) } else { read(self, json).into_iter().collect() }
    }

    /// An array of objects, as the members of them all.
    pub fn pairs_in<T>(
        &mut self,
        object: &Json,
        key: &str,
        mut read: impl FnMut(&mut Self, &Member) -> Option<T>,
    ) -> Vec<T> {
        self.list_in(object, key, |reader, item| Some(reader.map(item, &mut read))).into_iter().flatten().collect()
    }

    /// The lines of a script field, which may be absent or one string.
    pub fn script_in(&mut self, object: &Json, key: &str) -> Vec<Text> {
        object.get(key).map_or_else(Vec::new, |json| self.one_or_list(json, Self::text))
    }

    pub fn text(&mut self, json: &Json) -> Option<Text> {
        json.as_text().or_else(|| self.wrong(json, "a string"))
    }

    pub fn flag(&mut self, json: &Json) -> Option<bool> {
        if let Kind::Bool(flag) = json.kind { Some(flag) } else { self.wrong(json, "true or false") }
    }

    pub fn number(&mut self, json: &Json) -> Option<f64> {
        match json.as_f64() {
            Some(number) if number.abs() <= MAX_MAGNITUDE => Some(number),
            Some(_) => self.wrong(json, "a number within a billion"),
            None => self.wrong(json, "a number"),
        }
    }

    pub fn seconds(&mut self, json: &Json) -> Option<f64> {
        let seconds = self.number(json)?;
        if seconds >= 0.0 { Some(seconds) } else { self.wrong(json, "a time of 0 or more") }
    }

    /// A key that is a time.
    pub fn time(&mut self, key: &Text) -> Option<f64> {
        let time = key.trim().parse::<f64>().ok().filter(|time| time.abs() <= MAX_SECONDS);
        if time.is_none() {
            let message = format!("{key} is not a time within {MAX_SECONDS} s");
            self.problems.push(Problem::new(
                "key-time",
                key.span,
                message,
                "write seconds with a point, like \"0.25\"",
            ));
        }
        time.map(|time| time + 0.0)
    }

    pub fn numbers<const N: usize>(&mut self, json: &Json) -> Option<[f64; N]> {
        if json.items().len() != N {
            return self.wrong(json, &format!("an array of {N} numbers"));
        }
        self.list(json, Self::number).try_into().ok()
    }

    pub fn vec2(&mut self, json: &Json) -> Option<DVec2> {
        self.numbers(json).map(DVec2::from_array)
    }

    pub fn vec3(&mut self, json: &Json) -> Option<DVec3> {
        self.numbers(json).map(DVec3::from_array)
    }

    pub fn expr(&mut self, json: &Json) -> Option<Expr> {
        match json.kind {
            Kind::Bool(flag) => Some(Expr::Number(f64::from(flag))),
            Kind::Number(_) => self.number(json).map(Expr::Number),
            _ => json
                .as_text()
                .map(|text| Expr::Molang(Box::new(text)))
                .or_else(|| self.wrong(json, "a number or a Molang string")),
        }
    }

    pub fn version(&mut self, json: &Json) -> Option<Version> {
        let part =
            |item: &Json| item.as_f64().filter(|part| *part >= 0.0 && part.fract() == 0.0).map(|part| part as u32);
        let parts = || json.items().iter().map(part).collect::<Option<Vec<_>>>()?.try_into().ok().map(Version);
        let spelled = |text: &str| text.split(['-', '+']).next()?.parse().ok();
        json.as_str().map_or_else(parts, spelled).or_else(|| self.wrong(json, "a version like [1, 21, 0]"))
    }
}
