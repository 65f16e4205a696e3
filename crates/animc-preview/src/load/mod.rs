//! From the user's paths to a scene.

mod aim;
mod built_pack;
mod file;
mod pack;
mod project;
mod retarget;
mod scenario;
mod zones;

use std::path::Path;

use animc_converter::{Input, ReadLog, ReadOptions};
use animc_core::{Diagnostic, Length, Result};
use animc_project::Setup;
use animc_transform::Transforms;

pub use self::aim::Aim;
use self::file::Opened;
use self::project::{Character, Shown};
use crate::compare::{self, Limits};
use crate::scene::Scene;

/// What to preview.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    pub input: &'a Path,
    pub against: Option<&'a Path>,
    /// The project that `--kind` makes of one of the two, which then stands in for it and for the transforms.
    pub setup: Option<&'a Setup>,
    pub read: ReadOptions,
    /// For the input. The other gets only its options for cubes.
    pub transforms: Transforms,
    pub tolerance: Option<Length>,
    pub shell: Option<Length>,
    pub aims: &'a [Aim],
    pub markers: bool,
}

/// The file that `--kind` is about: the input, unless that is a pack which is compared with its source.
pub fn source_of_kind<'a>(input: &'a Path, against: Option<&'a Path>) -> &'a Path {
    let is_pack = |path: &Path| Input::open(path).is_ok_and(|input| pack::is_pack(&input));
    against.filter(|&other| is_pack(input) && !is_pack(other)).unwrap_or(input)
}

/// `log` gets each file as soon as it is known, so that a failed load still says what to watch.
pub fn load(request: &Request, log: &mut ReadLog) -> Result<Scene> {
    let Some(path) = request.against else {
        let opened = open_alone(request, log)?;
        return with_aims(
            Scene { subject: opened.subject, against: None, beside: opened.source, markers: request.markers },
            request,
        );
    };
    let [shown, mut other] = open_both(request, path, log)?;
    if other.subject.name == shown.subject.name {
        other.subject.name = path.display().to_string();
    }
    let clips = if request.setup.is_some() { &[][..] } else { &request.transforms.edits.clips };
    let limits = Limits { tolerance: request.tolerance, shell: request.shell, clips };
    let is_same_rig = compare::is_same_rig(shown.side(), other.side());
    let mut against = if is_same_rig {
        compare::compare(shown.side(), other.side(), limits)?
    } else {
        compare::of_other_rigs(shown.side(), other.side(), limits)
    };
    if is_same_rig && against.clips.is_empty() && shown.has_layers != other.has_layers {
        let message = "an add-on with layers plays states, and its source has only clips, so nothing was compared";
        let help = "give the --kind that it was made with, or compare it with its animc.toml";
        log.warnings.push(Diagnostic::new(message).with_cure(help).in_file(path));
        against.notes.push(format!("The add-on plays states, not clips: {help}."));
    } else {
        log.warnings.extend(compare::warnings(&shown.subject, &against).map(|warning| warning.in_file(path)));
    }
    let beside = if is_same_rig { shown.source } else { Some(retarget::without_controls(other.subject)?) };
    with_aims(Scene { subject: shown.subject, against: Some(against), beside, markers: request.markers }, request)
}

fn with_aims(mut scene: Scene, request: &Request) -> Result<Scene> {
    for aim in request.aims {
        scene.subject.targets.push(aim.on(&scene.subject.asset.rig)?);
    }
    Ok(scene)
}

fn open_alone(request: &Request, log: &mut ReadLog) -> Result<Opened> {
    if let Some(setup) = request.setup {
        return Character::of_setup(setup, log)?.open(Shown::Everything, &Transforms::default(), log);
    }
    let mut options = request.read.clone();
    options.bedrock.live = true;
    match Character::read(request.input, &options, log)? {
        Some(character) => character.open(Shown::Everything, &request.transforms, log),
        None => file::open(request.input, &options, &request.transforms, None, log),
    }
}

/// A project is read first, since it says which entity of a pack is meant and how to play it.
fn open_both(request: &Request, other: &Path, log: &mut ReadLog) -> Result<[Opened; 2]> {
    let plain = Transforms { cubes: request.transforms.cubes.clone(), ..Transforms::default() };
    let first = (request.input, if request.setup.is_some() { &plain } else { &request.transforms });
    let second = (other, &plain);
    let mut character_of = |path: &Path| match request.setup.filter(|setup| setup.input == path) {
        Some(setup) => Character::of_setup(setup, log).map(Some),
        None => Character::read(path, &request.read, log),
    };
    let characters = [character_of(first.0)?, character_of(second.0)?];
    let with_file =
        |character: Character, own: &Transforms, (path, transforms): (&Path, &Transforms), log: &mut ReadLog| {
            let mut options = request.read.clone();
            // `--kind` names its entity after the file, and the add-on may have been given another name.
            if request.setup.is_none() {
                options.bedrock.entity = Some(character.id());
            }
            let file = file::open(path, &options, transforms, Some(&character.entity), log)?;
            let shown = if file.has_layers { Shown::Scenarios } else { Shown::Clips };
            Ok([character.open(shown, own, log)?, file])
        };
    match characters {
        [Some(a), Some(b)] => Ok([a.open(Shown::Clips, first.1, log)?, b.open(Shown::Clips, second.1, log)?]),
        [Some(character), None] => with_file(character, first.1, second, log),
        [None, Some(character)] => with_file(character, second.1, first, log).map(|[project, file]| [file, project]),
        [None, None] => Ok([
            file::open(first.0, &request.read, first.1, None, log)?,
            file::open(second.0, &request.read, second.1, None, log)?,
        ]),
    }
}
