//! What a project and the add-on that it built are both made to play, so that the two can be compared.

use animc_core::{Clip, LoopMode, Result};
use animc_mixer::{Character, Layer, Timeline, Tree, Value, bake};
use animc_project::Entity;

use crate::scene::TIMELINE;

/// Frames a second: two for each tick of the game.
const RATE: f64 = 40.0;

/// A timeline, played by the layers or in fixed states.
pub struct Scenario {
    pub name: String,
    pub looping: LoopMode,
    pub timeline: Timeline,
    /// The name of each layer and of the state that it stays in. Empty where the transitions decide.
    pub states: Vec<(String, String)>,
}

impl Scenario {
    pub fn of_timeline(entity: &Entity) -> Option<Self> {
        let timeline = entity.timeline.clone()?;
        Some(Self { name: TIMELINE.to_owned(), looping: LoopMode::Once, timeline, states: Vec::new() })
    }

    /// [`RATE`], or the little more that puts a frame on the end.
    pub fn rate(&self) -> f64 {
        let duration = self.timeline.duration();
        if duration > 0.0 { (duration * RATE - 1e-3).ceil().max(1.0) / duration } else { RATE }
    }

    /// As the mixer plays it.
    pub fn bake(&self, entity: &Entity) -> Result<Clip> {
        let mut graph = entity.graph.clone();
        graph.zones.clear();
        for (layer, (_, state)) in graph.layers.iter_mut().zip(&self.states) {
            layer.states.retain(|own| own.name == *state);
            layer.transitions.clear();
        }
        let character = Character::new(entity.asset.rig.clone(), entity.asset.clips.clone(), graph)?;
        let mut clip = bake(&character, &self.timeline, RATE)?;
        clip.name.clone_from(&self.name);
        clip.looping = self.looping;
        Ok(clip)
    }
}

/// The timeline, and each state that plays clips over the first states of the other layers. A state that blends by a
/// parameter is played once for each of its clips.
pub fn of_project(entity: &Entity) -> Vec<Scenario> {
    let (graph, clips) = (&entity.graph, &entity.asset.clips);
    let first = |layer: &Layer| (layer.name.clone(), layer.states[0].name.clone());
    let mut scenarios = Vec::from_iter(Scenario::of_timeline(entity));
    for (index, layer) in graph.layers.iter().enumerate() {
        for state in &layer.states {
            // Each clip that is shown in full, with the parameter's value that shows it.
            let mut variants: Vec<(usize, Option<(usize, f64)>)> = Vec::new();
            let mut played = Vec::new();
            state.tree.walk(&mut |node| {
                played.extend(node.clips());
                if let Tree::ByParameter { parameter, points } = node {
                    variants.extend(points.iter().map(|&(value, clip)| (clip, Some((*parameter, value)))));
                }
            });
            if variants.is_empty() {
                let longest = played.into_iter().max_by(|&a, &b| clips[a].duration.total_cmp(&clips[b].duration));
                variants.extend(longest.map(|clip| (clip, None)));
            }
            for (clip, setting) in variants {
                let mut name = format!("{}.{}", layer.name, state.name);
                let mut timeline = Timeline::new(0.0);
                if let Value::Parameter(weight) = layer.weight {
                    timeline.set(weight, 1.0);
                }
                if let Some((parameter, value)) = setting {
                    name = format!("{name} ({}={value})", graph.parameters[parameter].name);
                    timeline.set(parameter, value);
                }
                timeline.wait(clips[clip].duration);
                let mut states: Vec<_> = graph.layers.iter().map(first).collect();
                states[index].1.clone_from(&state.name);
                if scenarios.iter().all(|known| known.name != name) {
                    scenarios.push(Scenario { name, looping: clips[clip].looping, timeline, states });
                }
            }
        }
    }
    scenarios
}
