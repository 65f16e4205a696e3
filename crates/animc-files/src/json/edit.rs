//! Changes entries of a JSON file and leaves every other byte as it was.

use animc_core::{Diagnostic, Result};
use serde_json::{Map, Value};

use super::print::{Layout, quote, write_inline};
use super::{Json, Kind, Member, Span};

/// Text to put in the place of a span.
pub type Splice = (Span, String);

/// A file that is being edited. Paths are as for [`Json::at`].
#[derive(Clone, Debug)]
pub struct Editor {
    /// The first bytes of the file, which tell its encoding.
    head: Vec<u8>,
    text: String,
    root: Json,
}

impl Editor {
    /// # Errors
    /// If the bytes are not JSON.
    pub fn open(bytes: &[u8]) -> Result<Self> {
        let text = crate::text::decode(bytes)?.into_owned();
        let root = Json::parse(&text).map_err(|problem| problem.to_diagnostic(&text))?;
        Ok(Self { head: bytes.iter().copied().take(3).collect(), text, root })
    }

    /// The file as it stands now.
    pub fn root(&self) -> &Json {
        &self.root
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The file in the encoding that it came in.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode_like(&self.head, &self.text)
    }

    /// The plain value at a path.
    pub fn get(&self, path: &[&str]) -> Option<Value> {
        self.root.at(path).map(Json::to_value)
    }

    /// The text of the value at a path.
    pub fn text_at(&self, path: &[&str]) -> Option<&str> {
        self.root.at(path).map(|found| &self.text[found.span.range()])
    }

    /// Whether the value at a path is laid out just as animc would write it there, with no comment.
    pub fn is_as_printed(&self, path: &[&str]) -> bool {
        let Some(found) = self.root.at(path) else { return false };
        let text = if path.is_empty() { self.text.trim() } else { &self.text[found.span.range()] };
        // Unlike `to_value`, this keeps the point of a whole float.
        let Ok(value) = serde_json::from_str::<Value>(text) else { return false };
        let mut inline = String::new();
        if !text.contains('\n') {
            write_inline(&mut inline, &value);
        }
        text == inline || text == self.render(&value, indent_at(&self.text, found.span.start))
    }

    /// [`Self::set`], but a value that holds comments loses them even if it is equal.
    ///
    /// # Errors
    /// As for [`Self::set`].
    pub fn replace(&mut self, path: &[&str], value: &Value) -> Result<()> {
        if self.text_at(path).is_some_and(|text| serde_json::from_str::<Value>(text).is_err()) {
            self.set(path, &Value::Null)?;
        }
        self.set(path, value)
    }

    /// [`Self::replace`] for members of the object at `key`. Each [`Self::set`] parses the file anew, which one that only animc has
    /// printed can do without.
    ///
    /// # Errors
    /// If something else stands there.
    pub fn set_members(&mut self, key: &str, members: Map<String, Value>) -> Result<()> {
        let plain = self.is_as_printed(&[]).then(|| serde_json::from_str::<Value>(&self.text).ok()).flatten();
        let Some(mut whole) = plain.filter(|whole| whole[key].is_object() && self.text.trim().contains('\n')) else {
            return members.iter().try_for_each(|(name, value)| self.replace(&[key, name], value));
        };
        for (name, value) in members {
            whole[key][name] = value;
        }
        self.apply(vec![(self.root.span, self.render(&whole, ""))])
    }

    /// Sets a value, adding the objects on the way to it. A value that is equal already keeps its spelling.
    ///
    /// # Errors
    /// If the path runs into something that is not an object.
    pub fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let (depth, found) = (0..=path.len())
            .rev()
            .find_map(|depth| Some((depth, self.root.at(&path[..depth])?)))
            .unwrap_or((0, &self.root));
        let splices = match path[depth..].split_first() {
            None if same(found, value) => return Ok(()),
            None => vec![(found.span, self.render(value, indent_at(&self.text, found.span.start)))],
            Some(_) if !found.is_object() => return Err(self.refuse(found, &path[..depth], "an object")),
            Some((key, rest)) => {
                let nested = rest.iter().rev().fold(value.clone(), |inner, &key| Value::from_iter([(key, inner)]));
                self.insertion(found, usize::MAX, Some(key), &nested)
            }
        };
        self.apply(splices)
    }

    /// Adds an item to the end of an array, which is made if it is missing.
    ///
    /// # Errors
    /// If something else stands at the path.
    pub fn push(&mut self, path: &[&str], value: &Value) -> Result<()> {
        self.insert(path, usize::MAX, value)
    }

    /// [`Self::push`], but before the item at `index` if there is one.
    ///
    /// # Errors
    /// If something else stands at the path.
    pub fn insert(&mut self, path: &[&str], index: usize, value: &Value) -> Result<()> {
        match self.root.at(path) {
            None => self.set(path, &Value::Array(vec![value.clone()])),
            Some(found) if found.is_array() => self.apply(self.insertion(found, index, None, value)),
            Some(found) => Err(self.refuse(found, path, "an array")),
        }
    }

    /// [`Self::push`], unless an equal item is there.
    ///
    /// # Errors
    /// If something else stands at the path.
    pub fn push_unique(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let present = self.root.at(path).is_some_and(|found| found.items().iter().any(|item| same(item, value)));
        if present { Ok(()) } else { self.push(path, value) }
    }

    /// Removes the member or item at a path, if there is one.
    ///
    /// # Errors
    /// Only if the result were not JSON.
    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        let Some((last, parent)) = path.split_last() else { return Ok(()) };
        let item = self.root.at(path).map(|found| found.span);
        self.retain(parent, |key, value| key.map_or(Some(value.span) != item, |key| key != *last))
    }

    /// Keeps the members (given with their key) or items (given with none) at a path that `keep` accepts.
    ///
    /// # Errors
    /// Only if the result were not JSON.
    pub fn retain(&mut self, path: &[&str], mut keep: impl FnMut(Option<&str>, &Json) -> bool) -> Result<()> {
        let Some(found) = self.root.at(path) else { return Ok(()) };
        let members = found.members().iter().map(|member| keep(Some(member.key.as_str()), &member.value));
        let mut kept: Vec<bool> = members.collect();
        kept.extend(found.items().iter().map(|item| keep(None, item)));
        self.apply(remove_members(&self.text, &entries(found), &kept))
    }

    fn apply(&mut self, splices: Vec<Splice>) -> Result<()> {
        if !splices.is_empty() {
            let text = splice(&self.text, splices);
            self.root = Json::parse(&text).map_err(|problem| problem.to_diagnostic(&text))?;
            self.text = text;
        }
        Ok(())
    }

    fn refuse(&self, found: &Json, path: &[&str], wanted: &str) -> Diagnostic {
        Diagnostic::new(format!("/{} is not {wanted}", path.join("/")))
            .at(animc_core::text::place(&self.text, found.span.start))
            .with_cure(format!("make it {wanted}, or remove it"))
    }

    fn layout(&self) -> Layout<'_> {
        let first = entries(&self.root).first().map_or("", |entry| indent_at(&self.text, entry.start));
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        Layout { newline, step: if first.is_empty() { "  " } else { first } }
    }

    fn render(&self, value: &Value, indent: &str) -> String {
        self.layout().print(value, indent)
    }

    fn insertion(&self, container: &Json, index: usize, key: Option<&str>, value: &Value) -> Vec<Splice> {
        let (text, entries, layout) = (&self.text, entries(container), self.layout());
        let (newline, close) = (layout.newline, container.span.end - 1);
        let label = key.map(|key| format!("{}: ", quote(key))).unwrap_or_default();
        let put = |at: usize, new: String| (Span { start: at, end: at }, new);
        let outer = indent_at(text, container.span.start);
        let Some(&neighbour) = entries.get(index).or(entries.last()) else {
            let inner = format!("{outer}{}", layout.step);
            let blank = Span { start: text[..close].trim_end().len(), end: close };
            return vec![(blank, format!("{newline}{inner}{label}{}{newline}{outer}", self.render(value, &inner)))];
        };
        let indent = indent_at(text, neighbour.start);
        let on_own_line = text[container.span.start..neighbour.start].contains('\n');
        let mut entry = label;
        let gap = if on_own_line {
            entry += &self.render(value, indent);
            format!("{newline}{indent}")
        } else {
            write_inline(&mut entry, value);
            " ".to_owned()
        };
        if index < entries.len() {
            return vec![put(neighbour.start, format!("{entry},{gap}"))];
        }
        let comma = comma_after(text, neighbour.end);
        // A comment after the last entry stays with it.
        let end = if on_own_line { text[..close].trim_end().len() } else { comma.map_or(neighbour.end, |at| at + 1) };
        match comma {
            Some(_) => vec![put(end, format!("{gap}{entry},"))],
            None => vec![put(neighbour.end, ",".to_owned()), put(end, format!("{gap}{entry}"))],
        }
    }
}

/// `text` with each span replaced. Spans must not overlap.
pub fn splice(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|&(span, _)| span);
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for (span, new) in &splices {
        out.extend([&text[done..span.start.max(done)], new]);
        done = span.end.max(done);
    }
    out + &text[done..]
}

/// The splices that take out of one object or array those of its `entries` that are not `kept`. Comments stay.
pub fn remove_members(text: &str, entries: &[Span], kept: &[bool]) -> Vec<Splice> {
    let cut = |start, end| (Span { start, end }, String::new());
    let cut_comma = |entry: &Span| comma_after(text, entry.end).map(|at| cut(at, at + 1));
    let mut splices = Vec::new();
    for (entry, _) in entries.iter().zip(kept).filter(|(_, kept)| !**kept) {
        let before = text[..entry.start].trim_end().len();
        // The line break before the entry must stay if it ends a comment and more follows on the entry's line.
        let after = text[entry.end..].trim_start_matches([' ', '\t', ',']);
        let ends_line = after.starts_with(['\r', '\n']);
        let breaks_line = text[before..entry.start].contains(['\r', '\n']);
        splices.push(cut(if ends_line || !breaks_line { before } else { entry.start }, entry.end));
        splices.extend(cut_comma(entry));
    }
    let loses_last = kept.last() == Some(&false) && entries.last().and_then(cut_comma).is_none();
    if loses_last && let Some(last) = kept.iter().rposition(|&kept| kept) {
        splices.extend(cut_comma(&entries[last]));
    }
    splices
}

/// `text` in the encoding of the file that starts with `original`, with a byte order mark if that had one.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let utf16 = |mark: &[u8], order: fn(u16) -> [u8; 2]| {
        mark.iter().copied().chain(text.encode_utf16().flat_map(order)).collect()
    };
    match original {
        [0xEF, 0xBB, 0xBF, ..] => [&original[..3], text.as_bytes()].concat(),
        [0xFF, 0xFE, ..] => utf16(&original[..2], u16::to_le_bytes),
        [0xFE, 0xFF, ..] => utf16(&original[..2], u16::to_be_bytes),
        [1..=0x7F, 0, ..] => utf16(&[], u16::to_le_bytes),
        [0, 1..=0x7F, ..] => utf16(&[], u16::to_be_bytes),
        _ => text.into(),
    }
}

fn entries(container: &Json) -> Vec<Span> {
    container.members().iter().map(Member::span).chain(container.items().iter().map(|item| item.span)).collect()
}

/// The white space that starts the line of `offset`.
fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |end| end + 1)..offset];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Where the comma is that follows a value, past any comments.
pub fn comma_after(text: &str, offset: usize) -> Option<usize> {
    let mut rest = text[offset..].trim_start();
    while rest.starts_with('/') {
        let end = if rest.starts_with("//") { rest.find(['\r', '\n'])? } else { rest.get(2..)?.find("*/")? + 4 };
        rest = rest[end..].trim_start();
    }
    rest.starts_with(',').then(|| text.len() - rest.len())
}

fn same(json: &Json, value: &Value) -> bool {
    match (&json.kind, value) {
        (Kind::Number(number), _) => value.as_f64() == Some(*number),
        (Kind::Array(items), Value::Array(others)) => {
            items.len() == others.len() && items.iter().zip(others).all(|(item, other)| same(item, other))
        }
        (Kind::Object(members), Value::Object(others)) => {
            members.len() == others.len()
                && members
                    .iter()
                    .zip(others)
                    .all(|(ours, (key, other))| ours.key.value == *key && same(&ours.value, other))
        }
        (Kind::Array(_) | Kind::Object(_), _) => false,
        _ => json.to_value() == *value,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn edited(text: &str, edit: impl Fn(&mut Editor) -> Result<()>) -> String {
        let mut editor = Editor::open(text.as_bytes()).unwrap();
        edit(&mut editor).unwrap();
        String::from_utf8(editor.to_bytes()).unwrap()
    }

    #[test]
    fn a_new_member_takes_the_layout_of_the_file() {
        let text = "\u{FEFF}{\r\n\t\"a\": 1.50 // why\r\n}";
        let found = edited(text, |editor| editor.set(&["b", "c", "d"], &json!([1, 2])));
        let new = "\t\"b\": {\r\n\t\t\"c\": { \"d\": [1, 2] }\r\n\t}";
        assert_eq!(found, format!("\u{FEFF}{{\r\n\t\"a\": 1.50, // why\r\n{new}\r\n}}"));
        assert_eq!(edited(&found, |editor| editor.remove(&["b"])), text);
    }

    #[test]
    fn an_equal_value_keeps_its_spelling() {
        let text = "{\"a\": [1.50, /* mine */ 2.0]}";
        assert_eq!(edited(text, |editor| editor.set(&["a"], &json!([1.5, 2]))), text);
        assert_eq!(edited(text, |editor| editor.push_unique(&["a"], &json!(2))), text);
    }

    #[test]
    fn items_go_in_at_either_end() {
        assert_eq!(edited("[1, 2]", |editor| editor.push(&[], &json!(3))), "[1, 2, 3]");
        assert_eq!(edited("[\n 1,\n]", |editor| editor.push(&[], &json!(3))), "[\n 1,\n 3,\n]");
        assert_eq!(edited("[\n 1\n]", |editor| editor.insert(&[], 0, &json!(0))), "[\n 0,\n 1\n]");
        assert_eq!(edited("[ // none\n]", |editor| editor.push(&[], &json!(3))), "[ // none\n  3\n]");
    }

    #[test]
    fn any_subset_of_entries_can_be_removed() {
        for text in
            ["[0, 1, 2]", "[ // a\n 0, // b\n 1 /* , */ , 2]", "[\n 0,\n // c\n 1,\n 2,\n]", "[0\n,1\n,2 // d\n]"]
        {
            for mask in 0..8 {
                let keep = |number: f64| mask >> number as u32 & 1 == 1;
                let found = edited(text, |editor| editor.retain(&[], |_, item| keep(item.as_f64().unwrap())));
                let expected: Value = (0..3).filter(|&number| keep(number.into())).collect();
                assert_eq!(Json::parse(&found).unwrap().to_value(), expected, "{found}");
                assert_eq!(found.matches('/').count(), text.matches('/').count(), "{found}");
            }
        }
    }

    #[test]
    fn a_path_through_the_wrong_type_is_refused() {
        let error = Editor::open(b"{\"a\": 1}").unwrap().set(&["a", "b"], &json!(1)).unwrap_err();
        assert_eq!(error.message(), "/a is not an object");
    }
}
