//! Plays an entity whose layers `animc build` compiled to Molang.
//!
//! Its animations are pieces of clips that mean nothing alone, so the entity is played as a whole, by its own
//! controllers and scripts. Its layers are told by the variables that the build gives each: `v.LAYER_fade_left`,
//! `v.LAYER_STATE_phase` and `v.param_NAME`.

use animc_bedrock::Library;
use animc_bedrock::files::{Controller, Entity, ShortName};
use animc_bedrock::pack::Found;
use animc_bedrock::player::{Cue, Inputs, Player};
use animc_converter::formats::bedrock::LONGEST_BAKE;
use animc_core::{Clip, Curve, Event, EventKind, KeyValue, LoopMode, Result, Rig, Role, Transform};
use animc_files::names::legal;
use animc_mixer::{Parameter, SHORTEST_CYCLE, Timeline};

use super::scenario::{self, Scenario};

/// How a build writes the cycles a second of a clip that has a stride, up to that stride and a `)`.
const BY_DISTANCE: &str = "(q.ground_speed / ";

pub struct BuiltPack<'a> {
    library: &'a Library,
    entity: Found<'a, Entity>,
    /// From the bottom up, each with its short name.
    layers: Vec<(&'a str, &'a Controller)>,
    /// The variables that the entity starts with.
    variables: Vec<&'a str>,
}

fn variable(name: &str) -> String {
    format!("v.{}", legal(name, "mix"))
}

impl<'a> BuiltPack<'a> {
    /// `None` for any other entity.
    pub fn find(library: &'a Library, entity: Found<'a, Entity>) -> Option<Self> {
        let variables: Vec<_> =
            entity.item.initialize.iter().filter_map(|line| Some(line.split_once(" = ")?.0)).collect();
        let mut layers = Vec::new();
        for play in entity.item.animate.iter().rev() {
            let fade = variable(&format!("{}_fade_left", play.name.as_str()));
            let listed = entity.item.animation(&play.name).filter(|_| variables.contains(&fade.as_str()));
            let controller = listed.and_then(|listed| library.controller(&listed.target, entity.source));
            layers.extend(controller.map(|found| (play.name.as_str(), found.item)));
        }
        (!layers.is_empty()).then_some(Self { library, entity, layers, variables })
    }

    /// Whether the animation with this short name is a piece of the layers, or only corrects their pose.
    pub fn mixes(&self, animation: &str) -> bool {
        if ["gaze", "upright"].contains(&animation) {
            return true;
        }
        let is_rest = animation == "rest" || animation.starts_with("rest_");
        let states = self.layers.iter().flat_map(|(_, controller)| &controller.states);
        let always = self.entity.item.animate.iter().filter(|_| is_rest);
        states.flat_map(|state| &state.animations).chain(always).any(|play| play.name.as_str() == animation)
    }

    /// A clip for each of the project's scenarios that the pack can play or, without a project, for each state.
    pub fn play(&self, rig: &Rig, project: Option<&animc_project::Entity>, given: &Inputs) -> Result<Vec<Clip>> {
        let mut entity = self.entity.item.clone();
        // A parameter may be any Molang, so its variable is set directly. Until then it keeps its default.
        if project.is_some() || given.names().next().is_none() {
            entity.pre_animation.retain(|statement| !statement.starts_with("v.param_"));
        }
        if project.is_some() || given.names().all(|name| name != "query.ground_speed") {
            for statement in &mut entity.pre_animation {
                statement.value = self.at_own_pace(statement, project);
            }
        }
        // The mixer aims no bones.
        if project.is_some() {
            entity.animate.retain(|play| !play.name.starts_with("animc_"));
        }
        let (mut player, _) = Player::for_entity(self.library, Found { item: &entity, ..self.entity })?;
        player.inputs = given.clone();
        let (scenarios, parameters) = match project {
            Some(project) => (scenario::of_project(project), &project.graph.parameters[..]),
            None => (self.states(&player)?, &[][..]),
        };
        let mut clips = Vec::new();
        for scenario in &scenarios {
            let mut player = player.clone();
            if self.hold(&mut player, &scenario.states)? {
                clips.push(self.record(player, scenario, parameters, rig)?);
            }
        }
        Ok(clips)
    }

    /// The statement with each clip that advances with the distance made to advance with time, as in the mixer.
    fn at_own_pace(&self, statement: &str, project: Option<&animc_project::Entity>) -> String {
        let mut pieces = statement.split(BY_DISTANCE);
        let mut paced = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let Some((stride, rest)) = piece.split_once(')') else { return statement.to_owned() };
            let seconds = match project {
                Some(project) => stride.parse().ok().and_then(|stride| duration_by_stride(project, stride)),
                None => self.length_by_clock(statement),
            };
            let Some(seconds) = seconds else { return statement.to_owned() };
            paced += &format!("(1 / {}){rest}", seconds.max(SHORTEST_CYCLE));
        }
        paced
    }

    /// The length of the animation whose phase a statement advances.
    fn length_by_clock(&self, statement: &str) -> Option<f64> {
        let (stem, _) = statement.strip_prefix("v.")?.split_once("_phase")?;
        let animations = self.library.animations_of(self.entity).filter(|(name, _)| name.starts_with(stem));
        animations.min_by_key(|(name, _)| name.len()).map(|(_, animation)| animation.length())
    }

    /// Cuts each layer to a state and keeps it there, unless the pack lacks one of them.
    fn hold(&self, player: &mut Player, states: &[(String, String)]) -> Result<bool> {
        for (layer, state) in states {
            let short = legal(layer, "layer");
            let found = self.layers.iter().find(|known| known.0 == short);
            let Some(index) = found.and_then(|(_, controller)| controller.state(state)) else { return Ok(false) };
            player.inputs.set(&variable(&format!("{layer}_fade_left")), 0.0)?;
            player.inputs.forced_states.insert(short, index);
        }
        Ok(true)
    }

    /// Each state that plays clips, for as long as its slowest clock takes to go round.
    fn states(&self, player: &Player) -> Result<Vec<Scenario>> {
        let first = |(name, controller): &(&str, &Controller)| {
            Some(((*name).to_owned(), controller.states.first()?.name.value.clone()))
        };
        let firsts: Vec<_> = self.layers.iter().filter_map(first).collect();
        let mut scenarios = Vec::new();
        for &(layer, controller) in &self.layers {
            for state in &controller.states {
                let stem = format!("{layer}_{}", state.name.as_str());
                let mut states = firsts.clone();
                states.iter_mut().filter(|own| own.0 == layer).for_each(|own| own.1.clone_from(&state.name.value));
                let mut trial = player.clone();
                self.hold(&mut trial, &states)?;
                trial.advance_to(SHORTEST_CYCLE)?;
                let phase = variable(&format!("{stem}_phase"));
                let clocks = self.variables.iter().copied().filter(|name| name.starts_with(&phase));
                let cycle =
                    |name: &str| Some(SHORTEST_CYCLE / f64::from(trial.evaluate(&name.parse().ok()?).ok()?.number()));
                let seconds = clocks.filter_map(cycle).filter(|seconds| seconds.is_finite()).fold(0.0, f64::max);
                let own = state.animations.iter().map(|play| play.name.as_str());
                let own = Vec::from_iter(own.filter(|name| name.starts_with(&stem) && !name.contains("_hidden")));
                if seconds == 0.0 && own.is_empty() {
                    continue;
                }
                let loops = own.iter().filter_map(|name| self.looping(name)).all(|mode| mode == LoopMode::Loop);
                scenarios.push(Scenario {
                    name: format!("{layer}.{}", state.name.as_str()),
                    looping: if loops { LoopMode::Loop } else { LoopMode::Hold },
                    timeline: Timeline::new(seconds.clamp(0.0, LONGEST_BAKE)),
                    states,
                });
            }
        }
        Ok(scenarios)
    }

    fn looping(&self, animation: &str) -> Option<LoopMode> {
        Some(self.library.animation(&self.entity.item.animation(animation)?.target, self.entity.source)?.looping)
    }

    /// With a key on each of the frames on which the mixer's clip has one.
    fn record(&self, mut player: Player, scenario: &Scenario, parameters: &[Parameter], rig: &Rig) -> Result<Clip> {
        let mut clip = Clip::new(&scenario.name);
        clip.duration = scenario.timeline.duration();
        clip.looping = scenario.looping;
        let set = |player: &mut Player, parameter: &Parameter, value: f64| {
            let value = value.clamp(parameter.min, parameter.max) as f32;
            player.inputs.set(&variable(&format!("param_{}", parameter.name)), value)
        };
        for parameter in parameters {
            set(&mut player, parameter, parameter.default)?;
        }
        let rate = scenario.rate();
        let mut times = Vec::new();
        let mut poses = vec![Vec::new(); player.skeleton().joints().len()];
        for (tick, (seconds, changes)) in scenario.timeline.ticks(rate).enumerate() {
            for (parameter, value) in changes {
                set(&mut player, &parameters[parameter], value)?;
            }
            let time = (tick as f64 / rate).min(clip.duration);
            // A state that is held shows in full from the frame after it was entered.
            for _ in 0..if tick == 0 && !scenario.states.is_empty() { 2 } else { 1 } {
                player.advance(seconds)?;
                clip.events.extend(player.cues().iter().map(|cue| self.event(time, cue, rig)));
            }
            times.push(time);
            for (joint, poses) in poses.iter_mut().enumerate() {
                poses.push(player.skeleton().gltf_transform(joint, player.offsets()));
            }
        }
        for (joint, poses) in player.skeleton().joints().iter().zip(poses) {
            let Some(node) = node_of_bone(rig, &joint.name) else {
                continue;
            };
            let tracks = clip.tracks_mut(node);
            tracks.translation = curve(&times, &poses, |pose| pose.translation);
            tracks.rotation = curve(&times, &poses, |pose| pose.rotation);
            tracks.scale = curve(&times, &poses, |pose| pose.scale);
        }
        Ok(clip)
    }

    fn event(&self, time: f64, cue: &Cue, rig: &Rig) -> Event {
        let ids = match cue.kind {
            EventKind::Sound => &self.entity.item.sounds[..],
            EventKind::Particle => &self.entity.item.particles[..],
            _ => &[],
        };
        let payload = ShortName::find(ids, &cue.payload).map_or(cue.payload.as_str(), |entry| &entry.target);
        Event::new(time, cue.kind, payload).with_locator(cue.locator.as_deref().and_then(|name| rig.find(name)))
    }
}

fn duration_by_stride(project: &animc_project::Entity, stride: f64) -> Option<f64> {
    let mut clips = project.asset.clips.iter().zip(project.strides());
    let (clip, _) = clips.find(|(_, own)| own.is_some_and(|own| (own - stride).abs() < 1e-6))?;
    Some(clip.duration)
}

/// A locator may have a bone's name.
fn node_of_bone(rig: &Rig, name: &str) -> Option<usize> {
    rig.nodes.iter().position(|node| node.role != Role::Locator && node.name == name)
}

fn curve<T: KeyValue>(times: &[f64], poses: &[Transform], channel: impl Fn(&Transform) -> T) -> Option<Curve<T>> {
    let curve = Curve::linear(times.to_vec(), poses.iter().map(channel).collect());
    Some(curve.constant_value().map_or(curve, |value| Curve::constant(0.0, value)))
}
