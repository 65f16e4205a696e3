//! Putting scripts into packs. Only a script's own entries change, so comments and formatting stay, and doing it again
//! changes nothing.
//!
//! Each step edits the packs through their builders, and then reads the edited files back. So a script is written for
//! the entity as the steps before have left it, and is verified on the bytes that will be on disk.

mod checks;
mod client;
mod draft;
mod geometry;
mod order;
mod server;

use std::collections::{BTreeMap, BTreeSet};

use animc_addon::PackBuilder;
use animc_bedrock::Skeleton;
use animc_bedrock::files::Entity;
use animc_bedrock::pack::{Found, Library};
use animc_core::{Diagnostic, Result};
use animc_files::json::print;
use animc_files::name_list;

use super::compile::{choices, compile};
use super::playlist::{PLACEHOLDERS, Playlist};
use super::record;
use super::request::{Goal, Request};
use super::script::{Script, is_animation_of};
use super::subject::Subject;
use super::variants::Variant;
use super::verify::{Installed, verify};
use draft::Draft;
use order::Footprint;

/// The script for a request, and after it any of the entity's scripts that must be written anew to follow it. No
/// pack is changed.
///
/// # Errors
/// If the bone is missing or cannot do what is asked, or the script misses when it is played.
pub fn generate(subject: &Subject, request: &Request) -> Result<Vec<Script>> {
    if subject.follows_entity && subject.entity.is_some() {
        let mut installer = Installer { has_server: false, ..Installer::new(subject)? };
        let mut scratch = vec![PackBuilder::default(); subject.library.roots().len()];
        return installer.add(&mut scratch.iter_mut().collect::<Vec<_>>(), request);
    }
    let (mut subject, mut warnings) = (Subject { follows_entity: false, ..subject.clone() }, Vec::new());
    let needs = geometry::needs(&subject, request, &mut warnings)?.pop().map(|it| it.1).unwrap_or_default();
    needs.add_bone(&mut subject.geometry)?;
    subject.skeleton = Skeleton::new(&subject.geometry).map_err(|it| subject.definition.source.diagnose(&it))?;
    let compiled = compile(&subject, request, None)?;
    let miss = verify(&compiled, None)?;
    let mut script = compiled.script;
    (script.miss, script.new_bone, script.visible_bounds) = (miss, needs.bone, needs.bounds);
    script.warnings.splice(..0, warnings);
    Ok(vec![script])
}

/// Installs scripts in one client entity, its animations and its geometry, and in its behavior pack if there is one.
#[derive(Clone)]
pub struct Installer {
    /// The packs as they stand now.
    library: Library,
    /// The entity's file, by its place in the library.
    entity: usize,
    /// The subject's geometry: the entity's short name for it, or else its identifier.
    geometry: String,
    follows_render_controllers: bool,
    has_server: bool,
    /// Those of the scripts that the entity has, by name, as far as they are known.
    requests: BTreeMap<String, Request>,
}

/// The scripts of [`Installer::requests`] in their order of play.
type Order = Vec<(String, Footprint)>;

impl Installer {
    /// # Errors
    /// If the subject has no entity, or the record of its scripts cannot be read.
    pub fn new(subject: &Subject) -> Result<Self> {
        let entity =
            subject.entity.ok_or_else(|| Diagnostic::new("there is no client entity to install the script in"))?;
        let library = subject.library;
        let name = record::file_name(&entity.identifier);
        let is_record = |source: &&animc_bedrock::pack::Source| {
            source.name.strip_prefix(&library.roots()[source.root].prefix) == Some(&name)
        };
        let mut requests = BTreeMap::new();
        if let Some(file) = library.sources().iter().filter(is_record).min_by_key(|it| it.root != entity.source.root) {
            requests = record::read(file.json.as_ref().map_err(Clone::clone)?).map_err(|it| it.in_file(&file.path))?;
        }
        // One that the user has taken out of the entity stays out.
        requests.retain(|name, _| entity.pre_animation.iter().any(|line| client::is_line_of(line, name)));
        let id = &subject.geometry.identifier;
        let short = entity.geometries.iter().find(|entry| entry.target.eq_ignore_ascii_case(id));
        Ok(Self {
            library: library.clone(),
            entity: entity.source.index,
            geometry: short.map_or(&id.value, |entry| &entry.name.value).clone(),
            follows_render_controllers: subject.follows_render_controllers,
            has_server: true,
            requests,
        })
    }

    fn subject(&self) -> Result<(Subject<'_>, Found<'_, Entity>)> {
        let source = &self.library.sources()[self.entity];
        source.json.as_ref().map_err(Clone::clone)?;
        let lost = || Diagnostic::new("the entity or its geometry cannot be read back").in_file(&source.path);
        let entity = Found { source, item: source.definitions.entity.as_ref().ok_or_else(lost)? };
        let short = entity.item.geometries.iter().find(|entry| entry.name.value == self.geometry);
        let geometry = self.library.geometry(short.map_or(&self.geometry, |entry| &entry.target.value), source);
        let mut subject = Subject::new(&self.library, geometry.ok_or_else(lost)?, Some(entity))?;
        (subject.follows_entity, subject.follows_render_controllers) = (true, self.follows_render_controllers);
        Ok((subject, entity))
    }

    /// Runs `edit` on the packs, and reads back what it changed.
    fn edit<T>(
        &mut self,
        packs: &mut [&mut PackBuilder],
        warnings: &mut Vec<Diagnostic>,
        edit: impl FnOnce(&mut Draft, &Subject, Found<Entity>) -> Result<T>,
    ) -> Result<T> {
        let (subject, entity) = self.subject()?;
        let mut draft = Draft { library: &self.library, packs, warnings: Vec::new(), touched: BTreeSet::new() };
        let outcome = edit(&mut draft, &subject, entity)?;
        warnings.append(&mut draft.warnings);
        for (root, name) in draft.touched {
            self.library.put(root, &name, packs[root].folder.read(&name)?.unwrap_or_default());
        }
        Ok(outcome)
    }

    /// Installs the script for `request`, and writes anew the scripts whose bones it moves. Gives them all, its own
    /// first. `packs` holds a builder for each root of the subject's library, up to its base packs.
    ///
    /// # Errors
    /// As for [`generate`], and if a file has no place for an entry or the entity would have too many properties.
    pub fn add(&mut self, packs: &mut [&mut PackBuilder], request: &Request) -> Result<Vec<Script>> {
        request.check()?;
        let mut warnings = Vec::new();
        self.edit(packs, &mut warnings, |draft, _, entity| client::modernise(draft, entity))?;
        let needs = self.edit(packs, &mut warnings, |draft, subject, entity| {
            let all = geometry::needs(subject, request, &mut draft.warnings)?;
            all.iter().try_for_each(|(found, needs)| geometry::install(draft, entity, *found, needs))?;
            Ok(all.into_iter().next().map(|it| it.1).unwrap_or_default())
        })?;
        let (subject, entity) = self.subject()?;
        let variants = Variant::all(&subject, &choices(&subject), request)?;
        let name = format!("{}_{}", variants[0].stem, request.goal.word());
        let footprint = Footprint::new(&variants, &request.goal);
        warnings.extend(self.unrecorded_warning(&subject, entity, &name, &footprint));
        warnings.extend(checks::scale_component_warning(&subject, entity, request));
        warnings.extend(checks::hidden_line_warning(&subject, entity, request));
        self.requests.insert(name.clone(), request.clone());
        let order = self.order()?;
        warnings.extend(self.check_conflicts(&order, &name)?);

        let mut scripts: Vec<Script> = Vec::new();
        let mut changed: Vec<&Footprint> = Vec::new();
        for (place, (other, footprint)) in order.iter().enumerate() {
            if *other == name {
                scripts.push(self.install(packs, &order, place)?);
            } else if changed.iter().any(|earlier| earlier.disturbs(footprint).is_some()) {
                let about = |error: Diagnostic| error.about(format!("the script {other}, which must follow this one"));
                scripts.push(self.install(packs, &order, place).map_err(about)?);
            } else {
                continue;
            }
            changed.push(footprint);
        }
        let own = &mut scripts[0];
        (own.new_bone, own.visible_bounds) = (needs.bone, needs.bounds);
        own.warnings.splice(..0, warnings);
        Ok(scripts)
    }

    /// Writes all the recorded scripts anew, for an entity whose clips or geometry have changed. Gives the warnings.
    /// A script that cannot be written any more stays as it was.
    pub fn refresh(&mut self, packs: &mut [&mut PackBuilder]) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (name, request) in self.requests.clone() {
            let mut trial = Self { has_server: false, ..self.clone() };
            let mut copies: Vec<PackBuilder> = packs.iter().map(|pack| (**pack).clone()).collect();
            match trial.add(&mut copies.iter_mut().collect::<Vec<_>>(), &request) {
                Ok(_) => {
                    self.library = trial.library;
                    packs.iter_mut().zip(copies).for_each(|(pack, copy)| **pack = copy);
                }
                Err(error) => {
                    warnings.push(error.about(format!("the script {name} no longer fits, and stays as it was")))
                }
            }
        }
        warnings
    }

    /// Keeps the requests in the resource pack, so that a later run can write their scripts anew.
    ///
    /// # Errors
    /// If the entity cannot be read.
    pub fn remember(&self, packs: &mut [&mut PackBuilder]) -> Result<()> {
        let entity = self.subject()?.1;
        packs[entity.source.root]
            .folder
            .put_json(&record::file_name(&entity.identifier), &record::write(&self.requests));
        Ok(())
    }

    /// A script whose bone is gone is left out, and so stays where it is.
    fn order(&self) -> Result<Order> {
        let subject = self.subject()?.0;
        let choices = choices(&subject);
        let mut order = Order::new();
        for (name, request) in &self.requests {
            let variants = Variant::all(&subject, &choices, request);
            order.extend(variants.map(|variants| (name.clone(), Footprint::new(&variants, &request.goal))));
        }
        order.sort_by_key(|(_, footprint)| footprint.rank);
        Ok(order)
    }

    /// Writes, installs and verifies the script at `place` of `order`.
    fn install(&mut self, packs: &mut [&mut PackBuilder], order: &Order, place: usize) -> Result<Script> {
        let (name, footprint) = &order[place];
        let request = self.requests[name].clone();
        let plays_before = |short: &str| !order[place..].iter().any(|(name, _)| is_animation_of(short, name));
        let mut warnings = Vec::from_iter(self.add_placeholders(&request, footprint, &plays_before)?);
        let (subject, entity) = self.subject()?;
        let compiled = compile(&subject, &request, Some(&Playlist::new(&self.library, entity, &plays_before)))?;

        let (names, has_server) = (order.iter().map(|it| it.0.as_str()).collect::<Vec<_>>(), self.has_server);
        self.edit(packs, &mut warnings, |draft, _, entity| {
            client::install(draft, entity, &compiled.script, &names)?;
            if has_server { server::install(draft, entity, &compiled.script) } else { Ok(()) }
        })?;

        let entity = self.subject()?.1;
        let undoing: Vec<_> = order[place + 1..].iter().filter(|later| later.1.disturbs(footprint).is_some()).collect();
        let shorts = entity.animate.iter().map(|play| play.name.to_lowercase());
        let installed = Installed {
            library: &self.library,
            entity,
            playlist: &Playlist::new(&self.library, entity, &plays_before),
            others: order[..place]
                .iter()
                .filter(|it| it.1.disturbs(footprint).is_some())
                .map(|it| &self.requests[&it.0])
                .collect(),
            muted: shorts.filter(|short| undoing.iter().any(|later| is_animation_of(short, &later.0))).collect(),
        };
        let miss = verify(&compiled, Some(&installed))?;
        let mut script = Script { miss, ..compiled.script };
        script.warnings.append(&mut warnings);
        script.warnings.extend(compiled.unfollowed.into_iter().map(Diagnostic::new));
        Ok(script)
    }

    /// Defines, in memory, what the entity plays and no pack has. Gives the warning about that.
    fn add_placeholders(
        &mut self,
        request: &Request,
        footprint: &Footprint,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Diagnostic>> {
        let root = self.library.sources()[self.entity].root;
        self.library.put(root, PLACEHOLDERS, b"{}".into());
        let playlist = Playlist::new(&self.library, self.subject()?.1, wanted);
        if playlist.undefined.is_empty() {
            return Ok(None);
        }
        let chain = footprint.reads.iter().map(|channel| channel.0.clone()).collect();
        let file = playlist.placeholders(&chain, matches!(request.goal, Goal::LookAt { .. }).then_some(&request.bone));
        let ids = name_list(playlist.undefined);
        let message =
            format!("the entity plays what no pack defines, so the script is verified with placeholders for {ids}");
        self.library.put(root, PLACEHOLDERS, print(&file).into_bytes());
        Ok(Some(
            Diagnostic::new(message)
                .with_code("missing-animation")
                .with_cure("give their pack with --base, to verify it with them and keep it short"),
        ))
    }
}
