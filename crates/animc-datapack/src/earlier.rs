//! What an earlier export of a model left in the pack: its clips, their numbers and its parts.

use std::collections::{BTreeMap, BTreeSet};

use animc_core::{Diagnostic, Result};
use animc_files::names::Identifier;
use animc_files::record::{fingerprint, number_clips};
use animc_files::{FolderBuilder, OnEdit, files_under, warning_listing};

use super::functions::Functions;
use super::pack::{assets, home};

/// How a command that poses a part starts.
const POSE: &str = "on passengers if entity @s[tag=animc_";

/// A clip of the pack. Roots hold its number in a score, which worlds save.
#[derive(Clone, Debug)]
pub struct NumberedClip {
    pub name: String,
    pub number: i64,
}

#[derive(Default)]
pub struct Earlier {
    /// The text of each function in the model's folder, by its path there. Some may be the user's.
    functions: BTreeMap<String, String>,
    /// The files of the model's items.
    items: Vec<String>,
    clips: BTreeMap<String, usize>,
}

/// The names of the files under a folder of the pack.
fn list(pack: &FolderBuilder, folder: &str) -> Result<Vec<String>> {
    let path = pack.path_of(folder);
    let files = if pack.root().is_some() && path.is_dir() { files_under(&path, |_| true)? } else { Vec::new() };
    let below = files.iter().filter_map(|file| file.strip_prefix(&path).ok());
    Ok(below.map(|file| format!("{folder}/{}", file.to_string_lossy().replace('\\', "/"))).collect())
}

impl Earlier {
    pub fn read(pack: &FolderBuilder, name: &Identifier) -> Result<Self> {
        let (home, mut earlier) = (home(name), Self::default());
        for file in list(pack, &home)? {
            if let (Some(path), Ok(text)) = (file[home.len() + 1..].strip_suffix(".mcfunction"), pack.read_text(&file))
            {
                earlier.functions.insert(path.to_owned(), text);
            }
        }
        for folder in ["items", "models/item"] {
            earlier.items.extend(list(pack, &format!("{}/{folder}/{}", assets(name), name.id()))?);
        }
        // The table of clips has lines like `... matches 3 run function NAME/internal/clip/jab/step`.
        let tables = earlier.functions.iter().filter(|(path, _)| path.starts_with("internal/clips"));
        let numbered = |line: &str| {
            let (number, call) = line.split_once(" matches ")?.1.split_once(" run function ")?;
            let clip = call.strip_suffix("/step")?.rsplit('/').next()?;
            Some((clip.to_owned(), number.parse::<u16>().ok()?.into()))
        };
        earlier.clips = tables.flat_map(|(_, text)| text.lines()).filter_map(numbered).collect();
        // In a long table a branch with one clip has no test of its own.
        for (path, text) in &earlier.functions {
            let number = text
                .lines()
                .find_map(|line| line.strip_prefix("scoreboard players set @s animc.clip ")?.parse::<u16>().ok());
            if let (Some(clip), Some(number)) = (path.strip_prefix("play/"), number) {
                earlier.clips.entry(clip.to_owned()).or_insert(number.into());
            }
        }
        earlier.clips.retain(|clip, _| earlier.functions.contains_key(&format!("internal/clip/{clip}/step")));
        Ok(earlier)
    }

    /// The names of the item models, which are those of the nodes that carry them.
    pub fn item_names(&self) -> BTreeSet<&str> {
        self.items.iter().filter_map(|file| file.rsplit('/').next()?.strip_suffix(".json")).collect()
    }

    /// The clips that are not among `names`.
    pub fn other_clips(&self, names: &[String]) -> Vec<NumberedClip> {
        let others = self.clips.iter().filter(|(name, _)| !names.contains(name));
        others.map(|(name, &number)| NumberedClip { name: name.clone(), number: number as i64 }).collect()
    }

    pub fn has_camera(&self, clip: &str) -> bool {
        self.functions.contains_key(&format!("internal/clip/{clip}/camera"))
    }

    /// Numbers the clips of this export. One that the pack has ever had keeps its number.
    pub fn number(&self, pack: &mut FolderBuilder, names: &[String]) -> Vec<NumberedClip> {
        let numbers = pack.record.clips.entry(pack.owner.clone()).or_default();
        numbers
            .retain(|name, number| self.clips.contains_key(name) || self.clips.values().all(|taken| taken != number));
        numbers.extend(self.clips.clone());
        number_clips(numbers, names);
        names.iter().map(|name| NumberedClip { name: name.clone(), number: numbers[name] as i64 }).collect()
    }

    /// Those of the `others` that stay. They move the parts by their places in the `summon` function.
    ///
    /// # Errors
    /// If the parts have changed under them.
    pub fn clips_to_keep(&self, others: Vec<NumberedClip>, summon: &str, on_edit: OnEdit) -> Result<Vec<NumberedClip>> {
        let parts = |summon: &str| -> Vec<String> {
            let tails = summon.split("transformation:").skip(1);
            tails.map(|tail| tail.split('}').next().unwrap_or_default().to_owned()).collect()
        };
        if self.functions.get("summon").is_none_or(|old| parts(old) == parts(summon)) {
            return Ok(others);
        }
        let error = warning_listing(
            others.into_iter().map(|clip| clip.name),
            "the model has changed under these clips of the pack",
        );
        let help = "export them too, or give --force to remove them";
        let refusal = error.filter(|_| on_edit != OnEdit::Replace);
        refusal.map_or(Ok(Vec::new()), |error: Diagnostic| Err(error.with_code("output").with_cure(help)))
    }

    /// Keeps the functions of `clips` from being removed as stale.
    pub fn keep(&self, pack: &mut FolderBuilder, name: &Identifier, clips: &[NumberedClip]) {
        for path in self.functions.keys().filter(|path| clips.iter().any(|clip| clip_of(path) == Some(&clip.name))) {
            pack.keep(&format!("{}/{path}.mcfunction", home(name)));
        }
    }

    /// Enters in the record the files that are animc's by their content, where it does not list the model. A number
    /// that was changed in place cannot be seen.
    pub fn adopt(&self, pack: &mut FolderBuilder, name: &Identifier, new: &Functions) -> Result<()> {
        if pack.owned().any(|file| file.ends_with(".mcfunction")) {
            return Ok(());
        }
        let mut new_lines: BTreeSet<(&str, &str)> = BTreeSet::new();
        for (path, body) in &new.bodies {
            new_lines.extend(body.lines().map(|line| (role_of(path), line)));
        }
        let call = format!("function {name}/");
        let called: BTreeSet<&str> = self
            .functions
            .values()
            .flat_map(|text| text.split(&call).skip(1))
            .filter_map(|tail| tail.split_whitespace().next())
            .collect();
        for (path, text) in &self.functions {
            let is_expected = match clip_of(path) {
                _ if new.bodies.contains_key(path) => true,
                _ if path.starts_with("internal/") => called.contains(&**path),
                clip => clip.is_some_and(|clip| self.clips.contains_key(clip)),
            };
            if is_expected
                && text
                    .lines()
                    .all(|line| new_lines.contains(&(role_of(path), line)) || is_generated_command(line, name, path))
            {
                pack.note(&format!("{}/{path}.mcfunction", home(name)), fingerprint(text.as_bytes()));
            }
        }
        let shown = self.functions.get("summon").map_or("", String::as_str);
        for file in &self.items {
            let part = file.rsplit('/').next().unwrap_or_default().trim_end_matches(".json");
            let old = pack.read_old(file)?.unwrap_or_default();
            if shown.contains(&format!("\"{name}/{part}\""))
                && !pack.record.written.contains_key(file)
                && is_printed(&old)
            {
                pack.note(file, fingerprint(&old));
            }
        }
        Ok(())
    }
}

/// Whether a file is JSON in animc's own layout.
pub fn is_printed(bytes: &[u8]) -> bool {
    animc_files::json::Editor::open(bytes).is_ok_and(|file| file.is_as_printed(&[]))
}

/// The clip that a function belongs to.
fn clip_of(path: &str) -> Option<&str> {
    let own = ["play/", "loop/", "camera/play/"].iter().find_map(|folder| path.strip_prefix(folder));
    own.or_else(|| path.strip_prefix("internal/clip/")?.split('/').next())
}

/// What the functions share that may hold the same commands: the folder of one for a clip, `internal/`, or the path.
fn role_of(path: &str) -> &str {
    ["play/", "loop/", "camera/play/", "internal/"].into_iter().find(|folder| path.starts_with(folder)).unwrap_or(path)
}

/// Whether a line of the function `path` is of a kind whose names and numbers come from the source.
fn is_generated_command(line: &str, name: &Identifier, path: &str) -> bool {
    let tested = line.strip_prefix("execute if score #").and_then(|rest| rest.splitn(5, ' ').nth(4));
    let command = tested.or(line.strip_prefix("execute ")).unwrap_or(line).trim_start_matches("run ");
    let role = role_of(path);
    let in_clip = path.strip_prefix("internal/clip/").and_then(|rest| rest.split_once('/')).map_or("", |it| it.1);
    let starts: &[&str] = match role {
        "play/" | "loop/" => &["scoreboard players set @s animc.clip "],
        "camera/play/" => &["scoreboard players set #shot animc.clip "],
        "summon" => &["summon minecraft:item_display ~ ~ ~ {Tags:"],
        "stop" => &[POSE],
        _ if in_clip.starts_with("camera") => &["tp @s ^", "data merge entity @s {teleport_duration:"],
        _ if in_clip == "step" => &["scoreboard players set @s animc.tick ", "unless score @s animc.tick "],
        _ if path.starts_with("internal/camera/shots") => &["spectate @s @a[tag=animc_viewer"],
        "internal/" => &[POSE],
        _ => &[],
    };
    let called = command.find("function ").map_or("", |at| &command[at..]);
    let is_internal = role == "internal/";
    starts.iter().any(|start| command.starts_with(start))
        || called == format!("function {name}/{path}")
        || called.starts_with(&format!("function {name}/internal/"))
        || (is_internal && called.starts_with(&format!("function #{name}/")))
        || (is_internal && command.starts_with("positioned ^") && command.contains("animc_viewer"))
}
