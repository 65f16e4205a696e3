//! One side of a measurement, and its pose over an interval.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3, DVec4};

use super::lanes::{Affines, Lanes, scaled};
use super::piece::{Piece, euler_rotations, rotations};
use super::taylor::Majorant;
use crate::{Clip, Curve, Node, Rig, Tracks};

/// By node: rotations that are interpolated as Euler angles. They are radians, and mean `Rz Ry Rx`.
pub type EulerTracks = BTreeMap<usize, Curve<DVec3>>;

/// A clip as something plays it.
#[derive(Clone, Copy, Debug)]
pub struct Playback<'a> {
    /// The hierarchy, and the pose of what has no track.
    pub rig: &'a Rig,
    /// The tracks.
    pub clip: &'a Clip,
    /// What stands in for the clip's rotations, where a node is listed.
    pub euler: Option<&'a EulerTracks>,
    /// Whether a hidden node has a scale of 0, as Minecraft draws it.
    pub hides: bool,
    /// This side's time less the source's, at the same moment.
    pub shift: f64,
}

impl<'a> Playback<'a> {
    /// Plays a clip as [`Clip::world_pose`] does.
    pub fn new(rig: &'a Rig, clip: &'a Clip) -> Self {
        Self { rig, clip, euler: None, hides: false, shift: 0.0 }
    }
}

/// A node over an interval.
#[derive(Clone, Copy)]
pub(super) struct Posed {
    /// At up to three pairs of instants.
    pub world: [Affines; 3],
    /// Of the world matrix without its translation.
    pub axes_bound: Majorant,
    /// A bound on the highest derivative that was asked for of its origin, as a term of a [`Majorant`].
    pub origin_bound: f64,
    /// Whether no spline moves it. Then no derivative outgrows the exponential series of its first.
    pub is_linear: bool,
    /// Bounds on its local translation and on the speed of that.
    pub translation_bound: [f64; 2],
}

impl Posed {
    pub fn identity() -> Self {
        Self {
            world: [Affines::splat(&DAffine3::IDENTITY); 3],
            axes_bound: Majorant::constant(1.0),
            origin_bound: 0.0,
            is_linear: true,
            translation_bound: [0.0; 2],
        }
    }
}

pub(super) struct NodeCurves<'a> {
    pub index: usize,
    node: &'a Node,
    /// The parent's slot.
    pub parent: Option<usize>,
    pub tracks: Cow<'a, Tracks>,
    pub euler: Option<Cow<'a, Curve<DVec3>>>,
    /// Where each curve was last sampled: translation, rotation, scale and visibility.
    cursors: [usize; 4],
}

/// The nodes of a [`Playback`] that some probes depend on. A node's place among them is its *slot*.
pub(super) struct Poser<'a> {
    /// Parents first.
    pub nodes: Vec<NodeCurves<'a>>,
    hides: bool,
    pub shift: f64,
}

impl<'a> Poser<'a> {
    pub fn new(playback: Playback<'a>, followed: impl Iterator<Item = usize>) -> Self {
        let mut needed = BTreeSet::new();
        for node in followed {
            playback.rig.lineage(node).take_while(|&above| needed.insert(above)).for_each(drop);
        }
        let mut poser = Self { nodes: Vec::with_capacity(needed.len()), hides: playback.hides, shift: playback.shift };
        for index in needed {
            let node = &playback.rig.nodes[index];
            poser.nodes.push(NodeCurves {
                index,
                node,
                parent: node.parent.map(|parent| poser.slot(parent)),
                tracks: playback.clip.tracks.get(&index).map_or_else(Cow::default, Cow::Borrowed),
                euler: playback.euler.and_then(|euler| euler.get(&index)).map(Cow::Borrowed),
                cursors: [0; 4],
            });
        }
        poser
    }

    pub fn slot(&self, node: usize) -> usize {
        self.nodes.partition_point(|curves| curves.index < node)
    }

    /// These slots and all above them, rising.
    pub fn with_ancestors(&self, slots: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut needed = BTreeSet::new();
        for slot in slots {
            let lineage = std::iter::successors(Some(slot), |&slot| self.nodes[slot].parent);
            lineage.take_while(|&above| needed.insert(above)).for_each(drop);
        }
        needed.into_iter().collect()
    }

    /// The key times of each curve that can move one of `slots`, on this side's clock.
    pub fn key_times(&self, slots: &[usize]) -> Vec<&[f64]> {
        let mut lists: Vec<&[f64]> = Vec::new();
        for NodeCurves { tracks, euler, .. } in slots.iter().map(|&slot| &self.nodes[slot]) {
            let vectors = [tracks.translation.as_ref(), tracks.scale.as_ref(), euler.as_deref()];
            lists.extend(vectors.into_iter().flatten().map(|curve| &curve.times[..]));
            lists.extend(tracks.rotation.as_ref().filter(|_| euler.is_none()).map(|curve| &curve.times[..]));
            lists.extend(tracks.visibility.as_ref().filter(|_| self.hides).map(|curve| &curve.times[..]));
        }
        lists.retain(|times| times.len() > 1);
        lists
    }

    /// The times at which one of `slots` jumps, on the source's clock and in no order.
    pub fn jump_times(&self, slots: &[usize]) -> Vec<f64> {
        let mut times = Vec::new();
        for NodeCurves { tracks, euler, .. } in slots.iter().map(|&slot| &self.nodes[slot]) {
            times.extend(tracks.jump_times().chain(euler.iter().flat_map(|curve| curve.jump_times())));
        }
        times.into_iter().map(|time| time - self.shift).collect()
    }

    /// Poses `slots` at `N` fractions of an interval that holds none of their keys, and bounds `N` derivatives on it.
    pub fn pose<const N: usize>(&mut self, slots: &[usize], interval: [f64; 2], at: &[Lanes; 3], out: &mut [Posed]) {
        let interval = [interval[0] + self.shift, interval[1] + self.shift];
        let pairs = &at[..N / 2];
        let identity = Posed::identity();
        let mut locals = identity.world;
        for &slot in slots {
            let NodeCurves { node, parent, tracks, euler, cursors, .. } = &mut self.nodes[slot];
            let (earlier, own) = out.split_at_mut(slot);
            let above = parent.map_or(&identity, |parent| &earlier[parent]);
            let own = &mut own[0];

            let mut is_linear = above.is_linear;
            let rotation_bound = match (euler.as_deref(), &tracks.rotation) {
                (Some(angles), _) => {
                    let piece = vector_piece(Some(angles), &mut cursors[1], interval, DVec3::ZERO);
                    is_linear &= piece.is_linear();
                    Some(euler_rotations::<N>(&piece, pairs, &mut locals))
                }
                (None, curve) => {
                    let piece = match curve {
                        Some(curve) => Piece::of(curve, &mut cursors[1], interval, DVec4::from),
                        None => Piece::Constant(node.rest.rotation),
                    };
                    is_linear &= piece.is_linear();
                    rotations::<N>(&piece, pairs, &mut locals)
                }
            };
            own.axes_bound = match rotation_bound {
                Some(bound) => above.axes_bound.times::<N>(&bound),
                None => above.axes_bound,
            };

            let shows = match &tracks.visibility {
                _ if !self.hides => true,
                Some(curve) => {
                    cursors[3] = curve.next_key(cursors[3], (interval[0] + interval[1]) * 0.5);
                    curve.values[cursors[3].saturating_sub(1)]
                }
                None => node.visible,
            };
            let scale = match shows {
                true => vector_piece(tracks.scale.as_ref(), &mut cursors[2], interval, node.rest.scale),
                false => Piece::Constant(DVec3::ZERO),
            };
            if !matches!(scale, Piece::Constant(DVec3::ONE)) {
                for (Affines { axes, .. }, &at) in locals.iter_mut().zip(pairs) {
                    let [x, y, z] = scale.at(at);
                    *axes = [scaled(axes[0], x), scaled(axes[1], y), scaled(axes[2], z)];
                }
                let bound = scale.bound(|scale| scale.abs().max_element());
                own.axes_bound = match scale {
                    Piece::Constant(_) => own.axes_bound.scaled(bound.0[0]),
                    _ => own.axes_bound.times::<N>(&bound),
                };
            }

            let translation =
                vector_piece(tracks.translation.as_ref(), &mut cursors[0], interval, node.rest.translation);
            let bound = translation.bound(DVec3::length);
            own.origin_bound = above.origin_bound + above.axes_bound.product_term(&bound, N);
            own.translation_bound = [bound.0[0], bound.0[1]];
            own.is_linear = is_linear && scale.is_linear() && translation.is_linear();
            for (pair, &at) in pairs.iter().enumerate() {
                locals[pair].origin = translation.at(at);
                own.world[pair] = above.world[pair].times(&locals[pair]);
            }
        }
    }
}

#[inline(always)]
fn vector_piece(curve: Option<&Curve<DVec3>>, cursor: &mut usize, interval: [f64; 2], rest: DVec3) -> Piece<DVec3> {
    match curve {
        Some(curve) => Piece::of(curve, cursor, interval, |value| value.extend(0.0)),
        None => Piece::Constant(rest),
    }
}
