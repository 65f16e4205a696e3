//! Tells formats apart by their content, and names the ones that animc does not read.

use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Result};
use animc_files::{has_extension, read_start, text};

use crate::formats::INPUTS;
use crate::input::Sniffer;
use crate::{Format, Input};

pub(super) const READABLE: &str =
    "animc reads .blend, .glb, .gltf, .fbx, .bvh, .dump.json, .bbmodel, .animc and Bedrock packs";
const THROUGH_BLENDER: &str = "import it into Blender, then convert the saved .blend or an exported .glb";

/// How other files start, what they are, and the way forward.
const FOREIGN: [(&[u8], &str, &str); 11] = [
    (
        b"version https://git-lfs",
        "a Git LFS pointer, not the file itself",
        "run `git lfs pull`; in CI, check out with `lfs: true`",
    ),
    (b"#usda", "a USD file", THROUGH_BLENDER),
    (b"PXR-USDC", "a USD file", THROUGH_BLENDER),
    (b"Ogawa", "an Alembic cache", THROUGH_BLENDER),
    (b"<lz>", "a compressed Blockbench project", "open it in Blockbench, and save it again"),
    (b"%YAML", "a YAML file, such as a Unity animation", "export it as glTF or FBX from the program that made it"),
    (b"Rar!", "a RAR archive", "unpack it, or pack it as a zip"),
    (b"7z\xBC\xAF", "a 7-Zip archive", "unpack it, or pack it as a zip"),
    (b"\x1F\x8B", "a gzip archive", "unpack it first"),
    (b"\x89PNG", "a PNG image", READABLE),
    (b"\x00\x05\x16\x07", "a file of macOS's own notes on another", "give the file of the same name without the ._"),
];

impl Input {
    /// Reads a file and recognises it. A folder is taken for a Bedrock pack.
    pub fn open(path: &Path) -> Result<Self> {
        if let Some(format) = INPUTS.iter().find(|format| format.is_bedrock() && path.is_dir()) {
            return Ok(Self { path: path.to_owned(), format, bytes: Vec::new() });
        }
        Self::from_bytes(path, read_start(path, |start| by_start(path, start).is_some_and(Format::is_external))?)
    }

    /// Recognises a file that is in memory.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: Vec<u8>) -> Result<Self> {
        let path = path.into();
        let format = format(&path, &bytes).map_err(|error| error.in_file(&path))?;
        Ok(Self { path, format, bytes: if format.is_external() { Vec::new() } else { bytes } })
    }

    /// The name of a file or folder without its extensions: `boxer` for `boxer.dump.json`, `a.b` for `a.b.glb`.
    pub fn stem_of(path: &Path) -> String {
        let whole = if path.file_name().is_some() { path.to_owned() } else { path.canonicalize().unwrap_or_default() };
        let mut stem = Path::new(whole.file_name().unwrap_or("animation".as_ref()));
        for extensions in [&extensions()[..], &["dump", "geo", "animation", "entity"]] {
            match stem.file_stem() {
                Some(shorter) if has_extension(stem, extensions) => stem = Path::new(shorter),
                _ => break,
            }
        }
        stem.to_string_lossy().into_owned()
    }
}

/// The extensions of the files that animc reads.
fn extensions() -> Vec<&'static str> {
    INPUTS.iter().flat_map(|format| format.extensions).copied().chain(["json", "zip"]).collect()
}

fn by_start(path: &Path, bytes: &[u8]) -> Option<&'static Format> {
    INPUTS.iter().find(|format| match format.sniffer {
        Sniffer::External(is_it) => is_it(path, bytes),
        Sniffer::Content { signatures, .. } => signatures.iter().any(|signature| bytes.starts_with(signature)),
    })
}

fn format(path: &Path, bytes: &[u8]) -> Result<&'static Format> {
    if let Some(format) = by_start(path, bytes) {
        return Ok(format);
    }
    let text = text::decode(bytes);
    let starts =
        |magic: &[u8]| bytes.starts_with(magic) || text.as_ref().is_ok_and(|text| text.as_bytes().starts_with(magic));
    if let Some((_, what, help)) = FOREIGN.iter().find(|(magic, ..)| starts(magic)) {
        return Err(foreign(what, help));
    }
    match text {
        Ok(text) => text_format(path, &text),
        // Text in a legacy code page is refused at the character that shows it.
        Err(error) if bytes.trim_ascii_start().starts_with(b"{") || has_extension(path, &["json", "gltf", "bvh"]) => {
            Err(error)
        }
        Err(_) => Err(unknown(path)),
    }
}

fn text_format(path: &Path, text: &str) -> Result<&'static Format> {
    let mut keys = Vec::new();
    for (key, value) in top_level_keys(text) {
        let owns =
            |format: &&Format| matches!(format.sniffer, Sniffer::Content { owns_key, .. } if owns_key(key, value));
        match INPUTS.iter().find(owns) {
            Some(format) => return Ok(format),
            None => keys.push(key),
        }
    }
    let is_like =
        |format: &&Format| matches!(format.sniffer, Sniffer::Content { resembles, .. } if resembles(path, text, &keys));
    let has = |key| keys.contains(&key);
    let first_word = text.split_whitespace().next();
    if has("elements") && !has("meta") {
        Err(foreign("a Java Edition block or item model, which holds no animation", READABLE))
    } else if first_word.is_none() {
        Err(foreign("an empty file", "export or download it again"))
    } else if let Some(format) = INPUTS.iter().find(is_like) {
        // Its reader says what it lacks, and where.
        Ok(format)
    } else if matches!(first_word, Some("interpolate" | "length" | "frame")) {
        let what = "a text animation of an armor stand plugin, which shares only the extension .animc with ours";
        Err(foreign(what, "convert the .blend or glTF that it was made from"))
    } else if has_extension(path, &["toml"]) {
        Err(foreign("a project file", "`animc build` makes its outputs, which this command reads"))
    } else if text.contains("<COLLADA") {
        Err(foreign("a COLLADA file", THROUGH_BLENDER))
    } else if first_word.is_some_and(|word| word.eq_ignore_ascii_case("<!doctype") || word.starts_with("<html")) {
        Err(foreign("a web page", "if it was a download, fetch the raw file and not the page that shows it"))
    } else if has_extension(path, &["json"]) {
        // A typo near the top can hide the keys that tell what the file is; naming it helps more.
        animc_files::json::Json::parse(text).map_err(|problem| problem.to_diagnostic(text))?;
        Err(foreign("JSON, but neither glTF, a dump nor a Bedrock file", READABLE))
    } else {
        Err(unknown(path))
    }
}

fn foreign(what: &str, help: &str) -> Diagnostic {
    Diagnostic::new(format!("this is {what}")).with_code("format").with_cure(help)
}

fn unknown(path: &Path) -> Diagnostic {
    match extensions().into_iter().find(|&extension| has_extension(path, &[extension])) {
        Some(extension) => foreign(
            &format!("no .{extension} file that animc knows: it does not start with the magic bytes of one"),
            "if it is damaged, export or download it again; if another tool made it, convert its source",
        ),
        None => foreign("no format that animc reads", READABLE),
    }
}

/// The keys of a JSON document's outer object, each with the text from its value on. It looks only as far as it is
/// asked to, and forgives comments and any typo, since finding those is the job of the format's reader.
fn top_level_keys(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let (mut rest, mut depth) = (text, 0_isize);
    std::iter::from_fn(move || {
        loop {
            let at = rest.bytes().position(|byte| matches!(byte, b'{' | b'}' | b'[' | b']' | b'"' | b'/'))?;
            let (mark, after) = rest[at..].split_at(1);
            rest = after;
            match mark {
                "{" | "[" => depth += 1,
                "}" | "]" => depth -= 1,
                "/" if after.starts_with('/') => rest = after.split_once(['\n', '\r'])?.1,
                "/" if after.starts_with('*') => rest = after[1..].split_once("*/")?.1,
                "\"" => {
                    let key = &after[..closing_quote(after)?];
                    rest = &after[key.len() + 1..];
                    if let Some(value) = rest.trim_start().strip_prefix(':').filter(|_| depth == 1) {
                        return Some((key, value.trim_start()));
                    }
                }
                _ => {}
            }
        }
    })
}

fn closing_quote(text: &str) -> Option<usize> {
    let escapes = |at: usize| text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count();
    text.match_indices('"').map(|(at, _)| at).find(|&at| escapes(at) % 2 == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detect(name: &str, content: impl AsRef<[u8]>) -> Result<&'static str> {
        format(Path::new(name), content.as_ref()).map(|format| format.name)
    }

    #[test]
    fn content_counts_for_more_than_the_name() {
        for (content, expected) in [
            (r#"{"nodes": [{"name": "format_version"}], "asset": {}}"#, "gltf"),
            (r#"{"extras": "a \" { \\", "asset": {}}"#, "gltf"),
            ("\u{FEFF}// \"asset\": 1\r\n/* { */ {\"format_version\": \"1.8.0\"}", "bedrock"),
            (r#"{"geometry.pig:geometry.base": {}}"#, "bedrock"),
            (r#"{"nodes": [], "format": "animc-dump"}"#, "dump"),
            (r#"{"meta": {"format_version": "4.10"}, "animations": [], "outliner": []}"#, "bbmodel"),
            ("glTF", "gltf"),
            ("Kaydara FBX Binary  ", "fbx"),
            ("\u{FEFF}; a comment\nFBXHeaderExtension:  {", "fbx"),
            ("\u{FEFF}\r\n# by hand\r\nhierarchy", "bvh"),
        ] {
            assert_eq!(detect("wrong.animc", content), Ok(expected), "{content}");
        }
        let utf16: Vec<u8> = "\u{FEFF}{\"asset\": {}}".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(detect("a.txt", utf16), Ok("gltf"));
        assert_eq!(detect("A.BLEND", [0x28, 0xB5, 0x2F, 0xFD]), Ok("blend"));
    }

    #[test]
    fn other_files_are_named_with_a_way_forward() {
        for (name, content, what) in [
            ("a.glb", &b"version https://git-lfs.github.com/spec/v1\n"[..], "Git LFS"),
            ("a.glb", b"PXR-USDC\0\xE8\x1C", "USD"),
            ("a.json", b"<lz>abc", "compressed Blockbench"),
            ("a.animc", b"interpolate\nlength 20\nframe 0\n", "armor stand"),
            ("a.animc", b"\xC1\x02\x03", "magic bytes"),
            ("a.glb", b"\n<!DOCTYPE html>", "web page"),
            ("a.dump.json", b"", "empty"),
            ("a.json", b"[1]", "neither"),
            ("animc.toml", b"[output]", "project file"),
        ] {
            let error = detect(name, content).unwrap_err();
            assert!(error.message().contains(what) && error.cure().is_some(), "{error}");
        }
    }
}
