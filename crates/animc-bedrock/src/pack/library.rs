//! Everything that some packs define, by id.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::PathBuf;

use animc_core::limits::MAX_CUBES;
use animc_core::{Diagnostic, Result};
use animc_files::json::{Json, Problem, Span, Text};
use animc_molang::Version;
use rayon::prelude::*;

use super::mods::{MOD_FOLDERS, is_of_a_mod, model_name};
use super::{Entry, FOLDERS, IMAGE_EXTENSIONS, Pack, has_extension};
use crate::Skeleton;
use crate::files::{Animation, Behaviour, Controller, Definitions, Dialect, Entity, Geometry, RenderController};
use crate::script::Compiler;

/// How many geometries one may inherit through.
const MAX_INHERITANCE: usize = 32;

/// One JSON file.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its place in [`Library::sources`].
    pub index: usize,
    /// Its name in its [`Pack`].
    pub name: String,
    /// How to show it to the user.
    pub path: PathBuf,
    /// Its place in [`Library::roots`].
    pub root: usize,
    /// The `min_engine_version` of its pack; the latest where there is no manifest.
    pub version: Version,
    /// In bytes, as it is stored.
    pub size: usize,
    pub text: String,
    /// Its value, or why it has none.
    pub json: Result<Json>,
    pub definitions: Definitions,
}

/// One resource pack, behaviour pack or subpack.
#[derive(Clone, Debug)]
pub struct Root {
    /// Its place in [`Library::packs`].
    pub pack: usize,
    /// What the names of its files start with: nothing, or folders that end in `/`.
    pub prefix: String,
    pub has_manifest: bool,
    pub is_behaviour: bool,
    /// Whether it is the `assets/NAMESPACE` of a Java Edition mod, where ids count only within their file.
    pub is_mod: bool,
    /// Whether it only supplies what the others refer to, as the game's own pack does.
    pub is_base: bool,
}

/// A definition and its file.
#[derive(Debug)]
pub struct Found<'a, T> {
    pub source: &'a Source,
    pub item: &'a T,
}

impl<T> Clone for Found<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Found<'_, T> {}

impl<T> Deref for Found<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.item
    }
}

/// For each id in lower case: the source and the place in it of each definition.
type Index = BTreeMap<String, Vec<(usize, usize)>>;

/// Ids are looked up ignoring case, from some file: a definition in that file's own pack comes first.
#[derive(Clone, Debug, Default)]
pub struct Library {
    packs: Vec<Pack>,
    roots: Vec<Root>,
    sources: Vec<Source>,
    geometries: Index,
    animations: Index,
    controllers: Index,
    render_controllers: Index,
    behaviours: Index,
    /// By lower-case path below their root, without the extension: the root and the name of each.
    images: BTreeMap<String, Vec<(usize, String)>>,
}

impl Source {
    fn load(pack: &Pack, name: &str) -> Self {
        let (path, mut size, mut text) = (pack.path_of(name), 0, String::new());
        let json = pack.read(name).and_then(|bytes| {
            size = bytes.len();
            text = animc_files::text::decode(&bytes)?.into_owned();
            Json::parse(&text).map_err(|problem| problem.to_diagnostic(&text))
        });
        let definitions = json.as_ref().map(Definitions::read).unwrap_or_default();
        let json = json.map_err(|error| error.in_file(&path));
        Self { index: 0, name: name.to_owned(), path, root: 0, version: Version::LATEST, size, text, json, definitions }
    }

    pub fn compiler(&self) -> Compiler<'_> {
        Compiler { text: &self.text, version: self.version }
    }

    /// A problem of this file, with the file, the line and the column.
    pub fn diagnose(&self, problem: &Problem) -> Diagnostic {
        problem.to_diagnostic(&self.text).in_file(&self.path)
    }

    /// # Errors
    /// The first thing within `span` that could not be read.
    pub fn require_sound(&self, span: Span) -> Result<()> {
        self.definitions
            .faults()
            .find(|fault| span.contains(fault.span))
            .map_or(Ok(()), |fault| Err(self.diagnose(fault)))
    }
}

impl Library {
    /// Takes the JSON out of each source that has animations, where it is several times the size of all else.
    pub fn take_animation_json(&mut self) -> impl Iterator<Item = (usize, Json)> {
        let animated = self.sources.iter_mut().filter(|source| !source.definitions.animations.is_empty());
        animated.filter_map(|source| {
            let null = Json { span: Span::default(), kind: animc_files::json::Kind::Null };
            Some((source.index, std::mem::replace(source.json.as_mut().ok()?, null)))
        })
    }

    /// Parses every JSON file. One that is broken defines nothing, and keeps its error in [`Source::json`].
    pub fn new(pack: Pack) -> Self {
        let mut library = Self::default();
        library.add(pack);
        library
    }

    /// Adds a pack, whose sources come after those that are here.
    pub fn add(&mut self, pack: Pack) {
        let names: Vec<&str> = pack.names().collect();
        let is_read = |name: &&&str| pack.is_json(name);
        let mut sources: Vec<Source> = names.par_iter().filter(is_read).map(|name| Source::load(&pack, name)).collect();
        let manifests: BTreeMap<String, _> = (sources.iter())
            .filter_map(|source| Some((source.name.strip_suffix("manifest.json")?, source)))
            .filter(|(prefix, _)| prefix.is_empty() || prefix.ends_with('/'))
            .filter(|(_, source)| source.json.is_err() || source.definitions.manifest.is_some())
            .map(|(prefix, source)| (prefix.to_owned(), source.definitions.manifest.clone()))
            .collect();
        let mut places = BTreeMap::new();
        let mut root_of = |name: &str| {
            let above = name.rmatch_indices('/').map(|(at, _)| &name[..=at]).chain([""]);
            let owner = above.into_iter().find_map(|prefix| manifests.get_key_value(prefix));
            let manifest = owner.and_then(|(_, manifest)| manifest.as_ref());
            let prefix = root_prefix(name, owner.map(|(prefix, _)| prefix.len()));
            let root = *places.entry(prefix.to_owned()).or_insert_with(|| {
                let is_behaviour = manifest.is_some_and(|manifest| manifest.is_behaviour());
                let folder = pack.path_of(prefix).join(".");
                let is_mod = owner.is_none() && is_of_a_mod(&folder.canonicalize().unwrap_or(folder));
                let (pack, prefix, has_manifest) = (self.packs.len(), prefix.to_owned(), owner.is_some());
                self.roots.push(Root { pack, prefix, has_manifest, is_behaviour, is_mod, is_base: false });
                self.roots.len() - 1
            });
            (root, prefix.len(), manifest.and_then(|manifest| manifest.min_engine_version))
        };
        for (index, source) in sources.iter_mut().enumerate() {
            let (root, _, version) = root_of(&source.name);
            (source.index, source.root, source.version) =
                (self.sources.len() + index, root, version.unwrap_or_default());
        }
        for name in names.iter().filter(|name| has_extension(name, &IMAGE_EXTENSIONS)) {
            let (root, prefix, _) = root_of(name);
            let stem = name[prefix..].rsplit_once('.').map_or("", |(stem, _)| stem);
            self.images.entry(stem.to_lowercase()).or_default().push((root, (*name).to_owned()));
        }
        // With no manifest to say so, a pack that holds only the server's entities is a behaviour pack.
        for source in sources.iter().filter(|source| source.definitions.behaviour.is_some()) {
            self.roots[source.root].is_behaviour |= !self.roots[source.root].has_manifest;
        }
        for source in sources.iter().filter(|source| source.definitions.is_for_client()) {
            self.roots[source.root].is_behaviour &= self.roots[source.root].has_manifest;
        }
        self.settle_dialects(&mut sources);
        sources.iter().for_each(|source| self.index(source));
        self.sources.append(&mut sources);
        self.packs.push(pack);
    }

    /// The game reads a pack by its own rules and a mod by GeckoLib's, whatever a file looks like.
    fn settle_dialects(&mut self, sources: &mut [Source]) {
        for Source { root, definitions: file, .. } in sources.iter() {
            let is_bedrock_only = file.entity.is_some() || file.behaviour.is_some() || !file.controllers.is_empty();
            self.roots[*root].is_mod &= !is_bedrock_only;
        }
        sources.par_iter_mut().for_each(|source| {
            let dialect = match self.roots[source.root] {
                Root { has_manifest: true, .. } => Dialect::Bedrock,
                Root { is_mod: true, .. } => Dialect::GeckoLib,
                _ => source.definitions.dialect,
            };
            if let Some(json) = source.json.as_ref().ok().filter(|_| dialect != source.definitions.dialect) {
                source.definitions = Definitions::read_as(json, dialect);
            }
        });
    }

    /// The geometries of a mod whose files are named like a file of its animations.
    pub fn namesakes<'a>(&'a self, source: &Source) -> Vec<Found<'a, Geometry>> {
        let is_namesake = |found: &Found<'_, Geometry>| {
            found.source.root == source.root && model_name(&found.source.name) == model_name(&source.name)
        };
        match source.definitions.dialect {
            Dialect::GeckoLib => self.all(|file| &file.geometries).filter(is_namesake).collect(),
            Dialect::Bedrock => Vec::new(),
        }
    }

    /// Adds a pack that lies under the others. Its definitions are found by id, and are not listed by [`Self::all`].
    pub fn add_base(&mut self, pack: Pack) {
        let first_root = self.roots.len();
        self.add(pack);
        self.roots[first_root..].iter_mut().for_each(|root| root.is_base = true);
    }

    /// Adds or replaces a JSON file of a root, in memory. `name` is relative to that root.
    pub fn put(&mut self, root: usize, name: &str, bytes: Vec<u8>) {
        let name = format!("{}{name}", self.roots[root].prefix);
        let pack = &mut self.packs[self.roots[root].pack];
        pack.files.insert(name.clone(), Entry::Loaded(bytes));
        let mut neighbours = self.sources.iter().filter(|source| source.root == root);
        let version = neighbours.clone().next().map_or(Version::LATEST, |source| source.version);
        let index = neighbours.find(|source| source.name == name).map_or(self.sources.len(), |source| source.index);
        let source = Source { index, root, version, ..Source::load(pack, &name) };
        let Self { geometries, animations, controllers, render_controllers, behaviours, .. } = self;
        for table in [geometries, animations, controllers, render_controllers, behaviours] {
            table.values_mut().for_each(|places| places.retain(|place| place.0 != index));
        }
        self.index(&source);
        self.sources.splice(index..self.sources.len().min(index + 1), [source]);
    }

    fn index(&mut self, source: &Source) {
        fn note<'a>(index: &mut Index, source: &Source, ids: impl Iterator<Item = &'a Text>) {
            ids.enumerate().for_each(|(at, id)| index.entry(id.to_lowercase()).or_default().push((source.index, at)));
        }
        let found = &source.definitions;
        note(&mut self.behaviours, source, found.behaviour.iter().map(|entity| &entity.identifier));
        if !self.roots[source.root].is_behaviour {
            note(&mut self.geometries, source, found.geometries.iter().map(|geometry| &geometry.identifier));
            note(&mut self.animations, source, found.animations.iter().map(|animation| &animation.id));
            note(&mut self.controllers, source, found.controllers.iter().map(|controller| &controller.id));
            note(
                &mut self.render_controllers,
                source,
                found.render_controllers.iter().map(|controller| &controller.id),
            );
        }
    }

    pub fn packs(&self) -> &[Pack] {
        &self.packs
    }

    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    /// Pack by pack, in the order of their names.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The source of that name in the first pack that has one.
    pub fn source(&self, name: &str) -> Option<&Source> {
        self.sources.iter().find(|source| source.name == name)
    }

    /// The definitions of one kind in the resource packs, such as `|file| &file.animations`.
    pub fn all<'a, T: 'a>(&'a self, kind: fn(&Definitions) -> &[T]) -> impl Iterator<Item = Found<'a, T>> {
        self.all_with_bases(kind).filter(|found| !self.is_base(found.source))
    }

    /// [`Self::all`], and those of the base packs.
    pub fn all_with_bases<'a, T: 'a>(&'a self, kind: fn(&Definitions) -> &[T]) -> impl Iterator<Item = Found<'a, T>> {
        let sources = self.sources.iter().filter(|source| !self.roots[source.root].is_behaviour);
        sources.flat_map(move |source| kind(&source.definitions).iter().map(move |item| Found { source, item }))
    }

    /// Whether a file lies where a resource pack keeps its definitions, in any pack but a base.
    pub fn holds_definitions(&self, source: &Source) -> bool {
        let root = &self.roots[source.root];
        let in_known_folder =
            source.name[root.prefix.len()..].split_once('/').is_none_or(|(top, _)| FOLDERS.contains(&top));
        in_known_folder && !root.is_behaviour && !root.is_base
    }

    pub fn is_base(&self, source: &Source) -> bool {
        self.roots[source.root].is_base
    }

    /// Of the entities with one identifier, the one that the newest game takes. In the order of their identifiers.
    pub fn newest_entities(&self) -> Vec<Found<'_, Entity>> {
        let mut entities: Vec<_> = self.entities().collect();
        entities.sort_by_key(|it| (it.attachable, it.item.identifier.as_str(), Reverse(it.min_engine_version)));
        entities.dedup_by_key(|entity| (entity.attachable, entity.item.identifier.as_str()));
        entities
    }

    /// Client entities and attachables.
    pub fn entities(&self) -> impl Iterator<Item = Found<'_, Entity>> {
        self.all(|file| file.entity.as_slice())
    }

    fn find<T>(&self, index: &Index, id: &str, from: &Source, kind: fn(&Definitions) -> &[T]) -> Option<Found<'_, T>> {
        let nearness = |&&(source, _): &&(usize, usize)| self.nearness(self.sources[source].root, from);
        let &(source, at) = index.get(&id.to_lowercase())?.iter().max_by_key(nearness)?;
        let source = &self.sources[source];
        Some(Found { source, item: &kind(&source.definitions)[at] })
    }

    /// The same pack is nearest, then the one whose path starts most alike. A base pack comes last.
    fn nearness(&self, root: usize, from: &Source) -> impl Ord + use<> {
        let (ours, theirs) = (&self.roots[from.root], &self.roots[root]);
        let shared = ours.prefix.split('/').zip(theirs.prefix.split('/')).take_while(|(a, b)| a == b).count();
        (
            !theirs.is_base,
            root == from.root,
            ours.pack == theirs.pack,
            shared,
            Reverse(theirs.prefix.matches('/').count()),
        )
    }

    /// As it is written; see [`Self::inherit`].
    pub fn geometry(&self, id: &str, from: &Source) -> Option<Found<'_, Geometry>> {
        self.find(&self.geometries, id, from, |file| &file.geometries)
    }

    pub fn animation(&self, id: &str, from: &Source) -> Option<Found<'_, Animation>> {
        self.find(&self.animations, id, from, |file| &file.animations)
    }

    pub fn controller(&self, id: &str, from: &Source) -> Option<Found<'_, Controller>> {
        self.find(&self.controllers, id, from, |file| &file.controllers)
    }

    pub fn render_controller(&self, id: &str, from: &Source) -> Option<Found<'_, RenderController>> {
        self.find(&self.render_controllers, id, from, |file| &file.render_controllers)
    }

    pub fn behaviour(&self, id: &str, from: &Source) -> Option<Found<'_, Behaviour>> {
        self.find(&self.behaviours, id, from, |file| file.behaviour.as_slice())
    }

    /// The pack and the name of the image that a texture's path means.
    pub fn image(&self, path: &str, from: &Source) -> Option<(&Pack, &str)> {
        let path = path.replace('\\', "/").to_lowercase();
        let stem = path.rsplit_once('.').filter(|_| has_extension(&path, &IMAGE_EXTENSIONS)).map(|(stem, _)| stem);
        let images = self.images.get(&path).or_else(|| self.images.get(stem?))?;
        let rank = |name: &str| IMAGE_EXTENSIONS.iter().rev().position(|known| has_extension(name, &[known]));
        let (root, name) = images.iter().max_by_key(|(root, name)| (self.nearness(*root, from), rank(name)))?;
        Some((&self.packs[self.roots[*root].pack], name))
    }

    /// The path of each image as a texture names it, in lower case.
    pub fn image_paths(&self) -> impl Iterator<Item = &str> {
        self.images.keys().map(String::as_str)
    }

    /// The animations that an entity lists, each with its short name.
    pub fn animations_of<'a>(
        &'a self,
        entity: Found<'a, Entity>,
    ) -> impl Iterator<Item = (&'a Text, Found<'a, Animation>)> {
        let listed = entity.item.animations.iter();
        listed.filter_map(move |entry| Some((&entry.name, self.animation(&entry.target, entity.source)?)))
    }

    /// The geometries that an entity lists, its default first.
    pub fn geometries_of<'a>(&'a self, entity: Found<'a, Entity>) -> impl Iterator<Item = Found<'a, Geometry>> {
        let mut listed: Vec<_> = entity.item.geometries.iter().collect();
        listed.sort_by_key(|entry| !entry.name.eq_ignore_ascii_case("default"));
        listed.into_iter().filter_map(move |entry| self.geometry(&entry.target, entity.source))
    }

    /// A sound geometry with all that it inherits, and its skeleton.
    ///
    /// # Errors
    /// The first fault that keeps it from being posed.
    pub fn skeleton(&self, geometry: Found<'_, Geometry>) -> Result<(Geometry, Skeleton)> {
        geometry.source.require_sound(geometry.span)?;
        let whole = self.inherit(geometry).and_then(|whole| Skeleton::new(&whole).map(|skeleton| (whole, skeleton)));
        whole.map_err(|problem| geometry.source.diagnose(&problem))
    }

    /// A geometry with all that it inherits. What comes from another file takes the span of the geometry's own key.
    ///
    /// # Errors
    /// A problem of the geometry's file, if an ancestor is missing or the chain has no end.
    pub fn inherit(&self, geometry: Found<'_, Geometry>) -> Result<Geometry, Problem> {
        let (span, mut chain) = (geometry.identifier.span, vec![geometry]);
        while let Some(parent) = chain.last().and_then(|last| last.item.inherits.as_ref()) {
            let cubes: usize = chain.iter().flat_map(|link| &link.item.bones).map(|bone| bone.cubes.len()).sum();
            if chain.len() > MAX_INHERITANCE || cubes > MAX_CUBES {
                let message = format!("{} inherits from itself, or from too much", geometry.identifier);
                return Err(Problem::new("parent-cycle", span, message, "end the chain of geometries"));
            }
            chain.push(self.geometry(parent, geometry.source).ok_or_else(|| {
                let message = format!("{} inherits from {parent}, which is not defined", geometry.identifier);
                Problem::new("missing-geometry", span, message, "add the pack that defines it with --base")
            })?);
        }
        let Some(mut inherited) =
            chain[1..].iter().rev().fold(None, |base, link| Some(link.over(base.unwrap_or_default())))
        else {
            return Ok(geometry.item.clone());
        };
        inherited.move_spans_to(span);
        Ok(geometry.over(inherited))
    }
}

/// Where the pack of a file starts, given the length of the prefix of the nearest manifest above it.
fn root_prefix(name: &str, manifest: Option<usize>) -> &str {
    let Some(length) = manifest else {
        let is_known = |&start: &usize| {
            name[start..]
                .split_once('/')
                .is_some_and(|(part, _)| part == "textures" || FOLDERS.contains(&part) || MOD_FOLDERS.contains(&part))
        };
        let starts = || [0].into_iter().chain(name.match_indices('/').map(|(at, _)| at + 1));
        // GeckoLib's own namespace is called like one of its folders.
        let is_root = |start: &usize| {
            is_known(start) && !(name[..*start].ends_with("assets/") && name[*start..].starts_with("geckolib/"))
        };
        return &name[..starts().find(is_root).or(starts().last()).unwrap_or_default()];
    };
    let subpack = name[length..].strip_prefix("subpacks/").and_then(|rest| rest.find('/'));
    &name[..length + subpack.map_or(0, |end| "subpacks/".len() + end + 1)]
}
