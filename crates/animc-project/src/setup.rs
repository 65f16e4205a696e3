//! The project that one input and some flags stand for. `animc init` writes its text, and `convert --kind` and
//! `preview --kind` load that same text, so they cannot differ from a build.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use animc_addon::{Deployed, Deployment, Game};
use animc_converter::{ClipsFrom, OutputFormat, ReadOptions, WriteOptions};
use animc_core::{Diagnostic, Length, Result};
use animc_files::names::Identifier;
use animc_files::{Content, OnEdit, Written};
use animc_transform::{Facing, Transforms};
use toml::{Table, Value};

use crate::config::inline::{self, entry, key, quoted};
use crate::config::{Kind, Temper};
use crate::{Entity, Loader, Project, Report, bedrock, packs_of};

#[derive(Clone, Debug)]
pub struct Setup {
    pub input: PathBuf,
    /// The files whose clips go on the rig together. `input` is then only what they are called.
    pub joined: Vec<PathBuf>,
    /// What the entity is called where [`WriteOptions::name`] does not say.
    pub stem: String,
    pub kind: Option<Kind>,
    /// Pairs of a role and a clip. The last for a role counts.
    pub roles: Vec<(String, String)>,
    pub temper: Option<Temper>,
    /// `None` leaves it to the kind.
    pub facing: Option<Facing>,
    /// A file, or the name of a built-in player.
    pub rig: Option<PathBuf>,
    pub read: ReadOptions,
    /// Its edits, its map and its options for cubes count.
    pub transforms: Transforms,
    pub write: WriteOptions,
}

/// What [`Setup::convert`] made.
#[derive(Debug)]
pub struct Converted {
    /// An archive, or the resource pack with the behavior pack as its companion.
    pub written: Written,
    /// Where that goes.
    pub path: PathBuf,
    pub deployed: Option<Deployed>,
    pub report: Report,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

impl Setup {
    /// A project that is on no disk. Its errors name the input and the flags.
    pub fn project(&self) -> Result<Project> {
        Project::implied(self.input.clone(), self.text(None)?)
    }

    /// A loader for [`Self::project`].
    pub fn loader<'a>(&self, project: &'a Project) -> Loader<'a> {
        // The project's text names these.
        let mut options = ReadOptions { model: true, texture: None, ..self.read.clone() };
        options.bedrock.bases.clear();
        let mut loader = Loader::new(project, options);
        loader.joined.clone_from(&self.joined);
        loader
    }

    /// Whether the clips go on another character, so that several inputs can make one output.
    pub fn has_rig(&self) -> bool {
        self.rig.is_some() || self.kind == Some(Kind::Emote)
    }

    /// The packs or the archive that [`Self::convert`] reads before they are replaced.
    pub fn packs(&self, output: &Path) -> Result<Vec<PathBuf>> {
        if self.write.format == OutputFormat::Mcaddon {
            return Ok(vec![output.to_owned()]);
        }
        if output.join("manifest.json").exists() {
            let error = Diagnostic::new("this is one pack, and --kind writes two").in_file(output);
            return Err(error.with_cure("give -o the folder for the packs RP and BP"));
        }
        Ok(vec![output.join("RP"), output.join("BP")])
    }

    /// The add-on that is to replace `output`, or to be merged into it; and the same in a game, which knows it by a file.
    pub fn convert(&self, output: Option<&Path>, game: Option<(&Game, &Path)>, on_edit: OnEdit) -> Result<Converted> {
        let project = self.project()?;
        let mut loader = self.loader(&project);
        let entity = loader.entity(0)?;
        let ids = bedrock::identifiers(&project)?;
        let deployment = game.map(|(game, source)| Deployment::plan(game, &ids, source));
        let folder = output.filter(|_| self.write.format == OutputFormat::Bedrock);
        let mut forms = Vec::new();
        if folder.is_none() || deployment.is_some() {
            let replaced = output.filter(|path| path.is_file()).map(Path::to_owned);
            let replaced = replaced.or_else(|| deployment.as_ref()?.earlier());
            forms.push((bedrock::Form::Archive, replaced.unwrap_or_default()));
        }
        forms.extend(folder.map(|folder| (bedrock::Form::Folder, folder.to_owned())));
        let version = self.write.bedrock.pack_version;
        let (mut contents, mut reports) =
            bedrock::write(std::slice::from_ref(&entity), &forms, version, on_edit, &mut loader)?;
        let report = reports.remove(0);
        let deployed = match (&deployment, &contents[0]) {
            (Some(deployment), Content::File(archive)) => Some(deployment.unpack(archive, version, on_edit)?),
            _ => None,
        };

        let mut packs = packs_of(output.unwrap_or(Path::new("")), contents.remove(forms.len() - 1));
        let (path, content) = packs.remove(0);
        let mut written = Written::new(content);
        if let Some((path, Content::Folder(behavior))) = packs.pop() {
            written.companion = Some((path, behavior));
        }
        written.accuracy = report.accuracy(self.write.tolerance);
        written.warnings = loader.warnings;
        loader.retargets.iter().for_each(|(_, retarget)| retarget.add_to(&mut written));
        written.summary.extend(report.look.map(|look| look.to_string()));
        let details = &mut written.details;
        details.insert("to".into(), self.write.format.name().into());
        details.insert("name".into(), self.identifier()?.to_string().into());
        details.insert("clips".into(), entity.asset.clips.len().into());
        details.insert("look".into(), serde_json::json!(report.look));
        details.extend(report.kind.iter().flat_map(crate::KindReport::json));
        Ok(Converted { written, path, deployed, report, files: loader.files })
    }

    pub fn identifier(&self) -> Result<Identifier> {
        Identifier::choose(self.write.name.as_deref(), &self.stem)
    }

    /// The text of its `animc.toml`. With the `entity` that it loads as, the text also shows what the kind chose.
    pub fn text(&self, entity: Option<&Entity>) -> Result<String> {
        let id = self.identifier()?;
        let name = &id.id()[..id.id().len().min(32)];
        let mut page = Page(format!("# Run `animc build`, and open build/{name}.mcaddon.\n"));
        let read = &self.read;
        let keyless = [
            ("--selection", read.blend.selection),
            ("--trust-scripts", read.blend.trust_scripts),
            ("--allow-outside", read.allow_outside),
            ("--geometry", read.bedrock.geometry.is_some()),
            ("--set", read.bedrock.inputs.names().next().is_some()),
            ("--bake-length", read.bedrock.bake_length.is_some()),
        ];
        for (flag, _) in keyless.into_iter().filter(|(_, is_given)| *is_given) {
            let _ = writeln!(page.0, "# {flag} has no key, so give it to each build.");
        }
        page.0.push_str("# `animc build --schema` describes every key.\n\n[output]\n");
        self.outputs(name, &mut page);
        let _ = write!(page.0, "\n[entity.{name}]\n");
        page.key("id", Some(id.to_string()), "its name in commands, such as /summon");
        page.key("source", Some(self.source()), "");
        page.key("kind", self.kind.map(Kind::name), "");
        if self.kind == Some(Kind::Mob) || self.temper.is_some() {
            page.key_or("temper", self.temper.map(Temper::name), "\"hostile\"", "or \"passive\" or \"neutral\"");
        }
        self.model(&mut page);

        let plan = entity.and_then(|entity| entity.plan.as_ref());
        let mut roles = Table::new();
        for (role, clip) in &self.roles {
            roles.insert(role.clone(), clip.as_str().into());
        }
        if plan.is_some() && self.kind != Some(Kind::Emote) || !roles.is_empty() {
            page.0.push_str("\n# Clips find their roles by name. Set one here, or \"\" for none.\n");
            let _ = write!(page.0, "[entity.{name}.roles]\n{roles}");
        }
        let Some(plan) = plan else { return Ok(page.0) };
        for (role, clip) in plan.report.roles.iter().filter(|(role, _)| !roles.contains_key(role)) {
            let _ = writeln!(page.0, "# {role} = {}", quoted(clip));
        }
        if plan.keys.is_empty() {
            return Ok(page.0);
        }
        page.0
            .push_str("\n# The kind adds the keys below, and measures them anew in each build. To change one, take\n");
        page.0.push_str("# the # from it and from its heading. To drop one, list its path under `without` above.\n");
        page.commented(&format!("entity.{name}"), &plan.keys);
        Ok(page.0)
    }

    fn outputs(&self, name: &str, page: &mut Page) {
        let (own, usual) = (&self.write, WriteOptions::new(OutputFormat::Mcaddon));
        page.key("mcaddon", Some(format!("build/{name}.mcaddon")), "");
        page.key_or("bedrock", None::<&str>, "\"packs\"", "the same packs as the folders packs/RP and packs/BP");
        page.key_or("deploy", None::<bool>, "true", "into the game at each build");
        page.key("pack_version", own.bedrock.pack_version.map(|version| version.to_string()), "");
        page.key("effort", (own.effort != usual.effort).then(|| format!("{:?}", own.effort).to_lowercase()), "");
        if own.tolerance != usual.tolerance || own.shell != usual.shell {
            page.0.push_str("\n[tolerance]\n");
            page.key("bedrock", Some(exact(own.tolerance)), "");
            page.key("shell", Some(exact(own.shell)), "");
        }
    }

    fn source(&self) -> Value {
        let (edits, read) = (&self.transforms.edits, &self.read);
        let facing = self.facing.map(|facing| match facing {
            Facing::PosZ => "+z",
            Facing::NegZ => "-z",
            Facing::PosX => "+x",
            Facing::NegX => "-x",
        });
        let clips_from = Some(read.blend.clips_from).filter(|from| *from != ClipsFrom::Auto);
        let root = edits.strip_root_motion.as_ref();
        let keys = [
            ("file", Some(path(&self.input))),
            ("facing", facing.map(Value::from)),
            ("clips", list(edits.clips.iter().map(ToString::to_string))),
            ("loop", list(edits.looping.iter().map(ToString::to_string))),
            ("strip_root_motion", root.map(|bone| bone.as_ref().map_or(true.into(), |bone| bone.to_string().into()))),
            ("texture", read.texture.as_deref().map(path)),
            ("unit", read.bvh.unit.map(|unit| unit.to_string().into())),
            ("up", read.bvh.up.map(|up| up.to_string().into())),
            ("clips_from", clips_from.map(|from| format!("{from:?}").to_lowercase().into())),
            ("collection", read.blend.collection.clone().map(Value::from)),
            ("entity", read.bedrock.entity.clone().map(Value::from)),
            ("base", list(read.bedrock.bases.iter().map(|base| path(base)))),
        ];
        let table: Table = keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
        if table.len() == 1 { path(&self.input) } else { table.into() }
    }

    fn model(&self, page: &mut Page) {
        let Transforms { edits, cubes, map, .. } = &self.transforms;
        let pairs: Table = map.pairs().iter().map(|(node, bone)| (node.clone(), bone.as_str().into())).collect();
        page.key("rig", self.rig.as_deref().map(path), "");
        page.key("map", (!pairs.is_empty()).then_some(pairs), "");
        page.key("scale", edits.scale, "");
        page.key_or("height", edits.height.map(exact), "\"2m\"", "a block is 1m");
        page.key("ground", edits.ground.then_some(true), "");
        page.key_or("look", cubes.look.map(|look| look.name()), "\"blocky\"", "what becomes of smooth meshes");
        page.key("max_cubes", cubes.max_cubes.map(|count| count as i64), "");
        page.key("atlas_size", cubes.atlas_size, "");
        page.key("keep", list(self.write.bedrock.keep.iter().cloned()), "");
    }
}

/// TOML that is being written.
struct Page(String);

impl Page {
    fn key(&mut self, key: &str, value: Option<impl Into<Value>>, comment: &str) {
        let Some(value) = value else { return };
        let gap = if comment.is_empty() { "" } else { " # " };
        let _ = writeln!(self.0, "{}{gap}{comment}", entry(key, &value.into()));
    }

    /// A key that has no value is shown as a comment, with an example.
    fn key_or(&mut self, key: &str, value: Option<impl Into<Value>>, example: &str, comment: &str) {
        if value.is_none() {
            let _ = writeln!(self.0, "# {key} = {example} # {comment}");
        } else {
            self.key(key, value, "");
        }
    }

    /// The tables of an entity as comments. Each layer, and each part of the behavior, has a heading of its own.
    fn commented(&mut self, heading: &str, tables: &Table) {
        for (name, table) in tables.iter().filter_map(|(name, value)| Some((name, value.as_table()?))) {
            let heading = format!("{heading}.{}", key(name));
            if ["layers", "behavior"].contains(&name.as_str()) {
                self.commented(&heading, table);
                continue;
            }
            let mut text = format!("[{heading}]\n");
            for (name, value) in table {
                match value {
                    Value::Array(items) if items.iter().any(Value::is_table) => {
                        let lines: String = items.iter().map(|item| format!("  {},\n", inline::value(item))).collect();
                        let _ = writeln!(text, "{} = [\n{lines}]", key(name));
                    }
                    Value::Table(states) if name == "states" => {
                        text.extend(states.iter().map(|(state, tree)| format!("states.{}\n", entry(state, tree))));
                    }
                    _ => text.extend([&entry(name, value), "\n"]),
                }
            }
            self.0.push('\n');
            self.0.extend(text.lines().map(|line| format!("# {line}\n")));
        }
    }
}

fn path(path: &Path) -> Value {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}

fn list(items: impl Iterator<Item = impl Into<Value>>) -> Option<Value> {
    Some(Vec::from_iter(items.map(Into::into))).filter(|items| !items.is_empty()).map(Value::Array)
}

/// A length as it is printed, unless that rounds it.
fn exact(length: Length) -> String {
    let short = length.to_string().replace(' ', "");
    if short.parse::<Length>().is_ok_and(|read| read == length) { short } else { format!("{}m", length.metres()) }
}
