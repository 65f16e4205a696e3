//! Which nodes a blend applies to.

use animc_core::Rig;

/// A weight from 0 to 1 for each node of a rig.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask(Vec<f64>);

impl Mask {
    /// A mask of these weights, in the rig's order.
    pub fn from_weights(weights: Vec<f64>) -> Self {
        Self(weights)
    }

    /// Gives each node the weight of the nearest listed node at or above it, and 0 where there is none. So a branch
    /// of weight 0 cuts a hole in another, and a branch inside that hole fills it again, to any depth.
    pub fn from_branches(rig: &Rig, branches: &[(usize, f64)]) -> Self {
        let mut weights: Vec<f64> = Vec::with_capacity(rig.nodes.len());
        for (index, node) in rig.nodes.iter().enumerate() {
            let own = branches.iter().rfind(|branch| branch.0 == index).map(|branch| branch.1);
            weights.push(own.or_else(|| weights.get(node.parent?).copied()).unwrap_or(0.0));
        }
        Self(weights)
    }

    /// The same mask with another weight on one node, but not on its children.
    ///
    /// # Panics
    /// If the mask has no such node.
    #[must_use]
    pub fn with_weight(mut self, node: usize, weight: f64) -> Self {
        self.0[node] = weight;
        self
    }

    /// In the rig's order.
    pub fn weights(&self) -> &[f64] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use animc_core::Node;

    use super::*;

    #[test]
    fn holes_and_branches_nest_in_any_order() {
        let rig = Rig::new((0..7usize).map(|index| Node::new("link", index.checked_sub(1))).collect());
        let mask = Mask::from_branches(&rig, &[(5, 0.5), (1, 1.0), (3, 0.0)]).with_weight(1, 0.25);
        assert_eq!(mask.weights(), [0.0, 0.25, 1.0, 0.0, 0.0, 0.5, 0.5]);
    }
}
