//! One living instance of a character.

use animc_core::Transform;
use animc_core::glam::DAffine3;
use animc_core::limits::MAX_SECONDS;

use crate::evaluate::{Evaluation, Mix, scratch_poses};
use crate::machine::{Inputs, Machine};
use crate::{Body, Character, ClipSource, Reference, Signal, Zone};

/// The parameters, states and clocks of one character. Only [`Player::new`] and `clone` allocate.
///
/// Each tick, [`set`](Self::set) the parameters, [`advance`](Self::advance), and ask for the pose.
#[derive(Debug)]
pub struct Player<C> {
    character: Character<C>,
    parameters: Box<[f64]>,
    machines: Box<[Machine]>,
    /// The pose, and then scratch space.
    local: Box<[Transform]>,
    world: Box<[DAffine3]>,
    /// Laid out as `local` is.
    visible: Box<[bool]>,
    /// Whether `local` holds the pose for the present parameters and clocks.
    posed: bool,
}

impl<C> Clone for Player<C> {
    fn clone(&self) -> Self {
        let Self { character, parameters, machines, local, world, visible, posed } = self;
        let (character, parameters, machines) = (character.clone(), parameters.clone(), machines.clone());
        let (local, world, visible) = (local.clone(), world.clone(), visible.clone());
        Self { character, parameters, machines, local, world, visible, posed: *posed }
    }
}

impl<C: ClipSource> Player<C> {
    /// A player at the start of each layer's first state, with the parameters at their defaults.
    pub fn new(character: &Character<C>) -> Self {
        let (graph, nodes) = (character.graph(), character.rig().nodes.len());
        let values = nodes * (1 + scratch_poses(graph));
        Self {
            character: character.clone(),
            parameters: graph.parameters.iter().map(|parameter| parameter.default).collect(),
            machines: graph.layers.iter().map(Machine::new).collect(),
            local: vec![Transform::IDENTITY; values].into(),
            world: vec![DAffine3::IDENTITY; nodes].into(),
            visible: vec![true; values].into(),
            posed: false,
        }
    }

    /// What it plays.
    pub fn character(&self) -> &Character<C> {
        &self.character
    }

    /// Sets a parameter, clamped to its range. NaN is ignored.
    ///
    /// # Panics
    /// If the graph has no such parameter.
    pub fn set(&mut self, parameter: usize, value: f64) {
        let range = &self.character.graph().parameters[parameter];
        if !value.is_nan() {
            self.parameters[parameter] = value.clamp(range.min, range.max);
            self.posed = false;
        }
    }

    /// The present value of each parameter.
    pub fn parameters(&self) -> &[f64] {
        &self.parameters
    }

    /// Runs each layer's clocks and fades for `seconds`, and then lets it take at most one transition. A step that is
    /// negative or not finite counts as 0, and one above six hours as six hours.
    pub fn advance(&mut self, seconds: f64, mut signal: impl FnMut(Signal<'_>)) {
        let seconds = if seconds.is_finite() { seconds.clamp(0.0, MAX_SECONDS) } else { 0.0 };
        let inputs = Inputs { clips: self.character.clips(), parameters: &self.parameters };
        for (machine, layer) in self.machines.iter_mut().zip(self.character.graph().layers.iter().enumerate()) {
            machine.advance(layer, &inputs, seconds, &mut signal);
        }
        self.posed = false;
    }

    /// A layer's current state: during a fade, the one that it fades to.
    ///
    /// # Panics
    /// If the graph has no such layer.
    pub fn state(&self, layer: usize) -> usize {
        self.machines[layer].state()
    }

    /// Whether earlier states of a layer still show.
    ///
    /// # Panics
    /// If the graph has no such layer.
    pub fn is_fading(&self, layer: usize) -> bool {
        self.machines[layer].is_fading()
    }

    /// The local transform of each node.
    pub fn local_pose(&mut self) -> &[Transform] {
        let (rig, clips) = (self.character.rig(), self.character.clips());
        if !std::mem::replace(&mut self.posed, true) {
            let sample = |moment, out: &mut [Transform]| match moment {
                Reference::Rest => out.iter_mut().zip(&rig.nodes).for_each(|(value, node)| *value = node.rest),
                Reference::Clip(clip, seconds) => clips[clip].sample_local(rig, seconds, out),
            };
            let buffers = self.local.split_at_mut(rig.nodes.len());
            evaluate(&self.character, &self.parameters, &self.machines, 0, sample, buffers);
        }
        &self.local[..rig.nodes.len()]
    }

    /// The matrix of each node in the character's own space.
    pub fn world_pose(&mut self) -> &[DAffine3] {
        self.local_pose();
        for (index, node) in self.character.rig().nodes.iter().enumerate() {
            let local = self.local[index].to_affine();
            self.world[index] = node.parent.map_or(local, |parent| self.world[parent] * local);
        }
        &self.world
    }

    /// Whether each node itself is switched on, whatever its parents are. In a blend, the heavier side decides.
    pub fn visibility(&mut self) -> &[bool] {
        let (rig, clips) = (self.character.rig(), self.character.clips());
        let sample = |moment, out: &mut [bool]| match moment {
            Reference::Rest => out.iter_mut().zip(&rig.nodes).for_each(|(value, node)| *value = node.visible),
            Reference::Clip(clip, seconds) => clips[clip].sample_visibility(rig, seconds, out),
        };
        let buffers = self.visible.split_at_mut(rig.nodes.len());
        evaluate(&self.character, &self.parameters, &self.machines, 0, sample, buffers);
        &self.visible[..rig.nodes.len()]
    }

    /// A named scalar of a node, such as a morph weight.
    ///
    /// # Panics
    /// If the rig has no such node.
    pub fn scalar(&self, node: usize, name: &str) -> f64 {
        let (rig, clips) = (self.character.rig(), self.character.clips());
        let rest = rig.nodes[node].scalars.get(name).copied().unwrap_or(0.0);
        let sample = |moment, out: &mut [f64]| match moment {
            Reference::Rest => out.fill(rest),
            Reference::Clip(clip, seconds) => out.fill(clips[clip].scalar(rig, node, name, seconds).unwrap_or(rest)),
        };
        // More than the deepest tree that passes the check needs.
        let mut values = [0.0; 32];
        evaluate(&self.character, &self.parameters, &self.machines, node, sample, values.split_at_mut(1));
        values[0]
    }

    /// Moves `body` to the present pose, with the character standing at `placement` in the world. The zones that the
    /// current states do not ask for are switched off.
    pub fn place(&mut self, placement: &DAffine3, body: &mut Body) {
        self.world_pose();
        let is_on = |zone: &Zone| {
            zone.states.is_empty() || zone.states.iter().any(|&(layer, state)| self.state(layer) == state)
        };
        body.move_to(&self.character.graph().zones, &self.world, placement, is_on);
    }
}

fn evaluate<C: ClipSource, T: Mix>(
    character: &Character<C>,
    parameters: &[f64],
    machines: &[Machine],
    first_node: usize,
    sample: impl Fn(Reference, &mut [T]),
    (pose, scratch): (&mut [T], &mut [T]),
) {
    let inputs = Inputs { clips: character.clips(), parameters };
    Evaluation { inputs, first_node, sample }.run(character.graph(), machines, pose, scratch);
}
