//! Blend trees.

use super::{Mask, Value};

/// The pose that an additive motion is measured from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reference {
    /// The rig's rest pose.
    Rest,
    /// A clip, and the seconds since its start.
    Clip(usize, f64),
}

/// A recipe for a pose.
#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    /// The pose of the layers below; in the first layer, the rest pose. As a whole state it turns its layer off.
    Below,
    /// A clip. One that does not loop holds its last pose.
    Clip(usize),
    /// The two clips whose positions lie around a parameter's value, blended, and kept in phase.
    ByParameter {
        /// The parameter.
        parameter: usize,
        /// Pairs of a position and a clip, in rising position.
        points: Vec<(f64, usize)>,
    },
    /// A cross-blend or, with a mask, a masked blend.
    Blend {
        /// The pose at weight 0.
        from: Box<Tree>,
        /// The pose at weight 1.
        to: Box<Tree>,
        /// How far it is from one to the other.
        weight: Value,
        /// Multiplies the weight, node by node.
        mask: Option<Mask>,
    },
    /// A pose, plus how another differs from a reference.
    Add {
        /// The pose at weight 0.
        base: Box<Tree>,
        /// What is added.
        motion: Box<Tree>,
        /// Where `motion` is at this pose, it adds nothing.
        reference: Reference,
        /// How much is added.
        weight: Value,
        /// Multiplies the weight, node by node.
        mask: Option<Mask>,
    },
}

impl Tree {
    /// This tree blended towards `to`.
    #[must_use]
    pub fn blend(self, to: Self, weight: Value, mask: Option<Mask>) -> Self {
        Self::Blend { from: Box::new(self), to: Box::new(to), weight, mask }
    }

    /// This tree plus `motion`. An additive layer is one whose states are `Tree::Below.plus(..)`.
    #[must_use]
    pub fn plus(self, motion: Self, reference: Reference, weight: Value, mask: Option<Mask>) -> Self {
        Self::Add { base: Box::new(self), motion: Box::new(motion), reference, weight, mask }
    }

    /// The two trees that a blend or an addition combines.
    pub fn inputs(&self) -> Option<[&Self; 2]> {
        match self {
            Self::Blend { from: first, to: second, .. } | Self::Add { base: first, motion: second, .. } => {
                Some([first, second])
            }
            Self::Below | Self::Clip(_) | Self::ByParameter { .. } => None,
        }
    }

    /// The clips that this very node plays, not those of its inputs.
    pub fn clips(&self) -> impl Iterator<Item = usize> + '_ {
        let (single, points) = match self {
            Self::Clip(clip) => (Some(*clip), &[][..]),
            Self::ByParameter { points, .. } => (None, &points[..]),
            _ => (None, &[][..]),
        };
        single.into_iter().chain(points.iter().map(|point| point.1))
    }

    /// Calls `visit` for this node and then for all below it, the first input before the second.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.inputs().into_iter().flatten().for_each(|input| input.walk(visit));
    }

    /// How many of its nodes play clips. Each has a clock of its own.
    pub(crate) fn clock_count(&self) -> usize {
        match self.inputs() {
            Some([first, second]) => first.clock_count() + second.clock_count(),
            None => usize::from(!matches!(self, Self::Below)),
        }
    }

    pub(crate) fn depth(&self) -> usize {
        1 + self.inputs().map_or(0, |[first, second]| first.depth().max(second.depth()))
    }
}
