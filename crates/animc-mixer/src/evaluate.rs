//! Turns the state of the layers into values: transforms, visibility and scalars, by the same walk.

use animc_core::glam::{DQuat, DVec3};
use animc_core::{KeyValue, Transform, slerp};

use crate::machine::{Inputs, Machine};
use crate::{ClipSource, Graph, Mask, Reference, Tree};

/// An added motion does not scale an axis whose reference is smaller than this. Such a node is hidden, and the least
/// rounding of its scale would be a huge factor.
pub const FLAT_SCALE: f64 = 0.005;

/// A value of one node. Weights are above 0 and at most 1.
pub(crate) trait Mix: Copy {
    fn blend(self, to: Self, weight: f64) -> Self;
    fn add(self, motion: Self, reference: Self, weight: f64) -> Self;
}

impl Mix for Transform {
    #[inline]
    fn blend(self, to: Self, weight: f64) -> Self {
        Self {
            translation: self.translation.lerp(to.translation, weight),
            rotation: slerp(self.rotation, to.rotation, weight),
            scale: self.scale.lerp(to.scale, weight),
        }
    }

    #[inline]
    fn add(self, motion: Self, reference: Self, weight: f64) -> Self {
        let delta = reference.rotation.conjugate() * motion.rotation;
        let flat = reference.scale.abs().cmplt(DVec3::splat(FLAT_SCALE));
        let growth = DVec3::select(flat, DVec3::ONE, motion.scale / reference.scale);
        Self {
            translation: self.translation + (motion.translation - reference.translation) * weight,
            rotation: self.rotation * if weight == 1.0 { delta } else { slerp(DQuat::IDENTITY, delta, weight) },
            scale: self.scale * DVec3::ONE.lerp(growth, weight),
        }
    }
}

impl Mix for bool {
    fn blend(self, to: Self, weight: f64) -> Self {
        if weight >= 0.5 { to } else { self }
    }

    fn add(self, motion: Self, reference: Self, weight: f64) -> Self {
        if motion == reference { self } else { self.blend(motion, weight) }
    }
}

impl Mix for f64 {
    fn blend(self, to: Self, weight: f64) -> Self {
        KeyValue::lerp(self, to, weight)
    }

    fn add(self, motion: Self, reference: Self, weight: f64) -> Self {
        self + (motion - reference) * weight
    }
}

/// The poses of scratch space that [`Evaluation::run`] needs.
pub(crate) fn scratch_poses(graph: &Graph) -> usize {
    let states = graph.layers.iter().flat_map(|layer| &layer.states);
    3 + states.map(|state| state.tree.depth()).max().unwrap_or(0)
}

/// One pass over a run of nodes that begins at `first_node`. `sample` fills in their values at a [`Reference`].
pub(crate) struct Evaluation<'a, C, F> {
    pub inputs: Inputs<'a, C>,
    pub first_node: usize,
    pub sample: F,
}

impl<C: ClipSource, F> Evaluation<'_, C, F> {
    pub fn run<T: Mix>(&self, graph: &Graph, machines: &[Machine], pose: &mut [T], scratch: &mut [T])
    where
        F: Fn(Reference, &mut [T]),
    {
        (self.sample)(Reference::Rest, pose);
        let (faded, scratch) = scratch.split_at_mut(pose.len());
        let (entering, scratch) = scratch.split_at_mut(pose.len());
        for (layer, machine) in graph.layers.iter().zip(machines) {
            let weight = layer.weight.weight(self.inputs.parameters);
            let idle = !machine.is_fading() && matches!(layer.states[machine.state()].tree, Tree::Below);
            if weight == 0.0 || idle {
                continue;
            }
            for (place, (entry, phases)) in machine.entries().enumerate() {
                let tree = &layer.states[entry.state].tree;
                if place == 0 {
                    self.tree(tree, phases, pose, faded, scratch);
                } else {
                    self.tree(tree, phases, pose, entering, scratch);
                    self.blend(faded, entering, entry.share(), None);
                }
            }
            self.blend(pose, faded, weight, layer.mask.as_ref());
        }
    }

    /// `phases` begins with the clocks of this tree.
    fn tree<T: Mix>(&self, tree: &Tree, phases: &[f64], below: &[T], out: &mut [T], scratch: &mut [T])
    where
        F: Fn(Reference, &mut [T]),
    {
        let (second, scratch) = scratch.split_at_mut(out.len());
        match tree {
            Tree::Blend { from, to, weight, mask } => {
                self.tree(from, phases, below, out, scratch);
                let weight = weight.weight(self.inputs.parameters);
                if weight > 0.0 {
                    self.tree(to, &phases[from.clock_count()..], below, second, scratch);
                    self.blend(out, second, weight, mask.as_ref());
                }
            }
            Tree::Add { base, motion, reference, weight, mask } => {
                self.tree(base, phases, below, out, scratch);
                let weight = weight.weight(self.inputs.parameters);
                if weight > 0.0 {
                    self.tree(motion, &phases[base.clock_count()..], below, second, scratch);
                    let neutral = &mut scratch[..out.len()];
                    (self.sample)(*reference, neutral);
                    self.each_weighted(out, weight, mask.as_ref(), |value, node, weight| {
                        value.add(second[node], neutral[node], weight)
                    });
                }
            }
            _ => {
                let Some(playing) = self.inputs.playing(tree) else { return out.copy_from_slice(below) };
                let progress = playing.progress(phases[0]);
                let moment = |clip: usize| Reference::Clip(clip, progress * self.inputs.clips[clip].duration());
                (self.sample)(moment(playing.from), out);
                if playing.fraction > 0.0 {
                    (self.sample)(moment(playing.to), second);
                    self.blend(out, second, playing.fraction, None);
                }
            }
        }
    }

    fn blend<T: Mix>(&self, out: &mut [T], to: &[T], weight: f64, mask: Option<&Mask>) {
        let mix = |value: T, node: usize, weight| if weight == 1.0 { to[node] } else { value.blend(to[node], weight) };
        self.each_weighted(out, weight, mask, mix);
    }

    fn each_weighted<T: Mix>(&self, out: &mut [T], weight: f64, mask: Option<&Mask>, mix: impl Fn(T, usize, f64) -> T) {
        for (node, value) in out.iter_mut().enumerate() {
            let weight = mask.map_or(weight, |mask| weight * mask.weights()[self.first_node + node]);
            if weight > 0.0 {
                *value = mix(*value, node, weight);
            }
        }
    }
}
