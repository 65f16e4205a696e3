//! The four fields of a display's transformation.

use animc_core::slerp;
use glam::{DAffine3, DMat3, DQuat, DVec3};

/// The matrix `T(translation) R(left) S(scale) R(right)`, as the client receives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fields {
    pub translation: DVec3,
    pub left: DQuat,
    pub scale: DVec3,
    pub right: DQuat,
}

impl Fields {
    pub const IDENTITY: Self =
        Self { translation: DVec3::ZERO, left: DQuat::IDENTITY, scale: DVec3::ONE, right: DQuat::IDENTITY };

    pub fn to_affine(&self) -> DAffine3 {
        let matrix = |rotation: DQuat| DMat3::from_quat(rotation.normalize());
        let matrix3 = matrix(self.left) * DMat3::from_diagonal(self.scale) * matrix(self.right);
        DAffine3 { matrix3, translation: self.translation }
    }

    /// The client's blend: each field alone, rotations by the shortest arc.
    #[must_use]
    pub fn blend(&self, to: &Self, progress: f64) -> Self {
        let blend =
            |from: DQuat, to: DQuat| if from == to { from } else { slerp(from.normalize(), to.normalize(), progress) };
        Self {
            translation: self.translation.lerp(to.translation, progress),
            left: blend(self.left, to.left),
            scale: self.scale.lerp(to.scale, progress),
            right: blend(self.right, to.right),
        }
    }

    /// The fields with which an item display draws the same: the game turns every item by half about Y first.
    #[must_use]
    pub fn block_to_item(&self) -> Self {
        Self { right: self.right * DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0), ..*self }
    }

    /// The fields as the game reads them from text with so many decimals.
    #[must_use]
    pub fn rounded(&self, decimals: Decimals) -> Self {
        let round = |value: f64, places: u8| {
            let steps = libm::exp10(f64::from(places));
            f64::from(((value * steps).round() / steps) as f32)
        };
        // One sign for each rotation, so that equal rotations are equal fields.
        let round_rotation = |rotation: DQuat| {
            let parts = rotation.normalize().to_array().map(|part| round(part, decimals.rotation));
            let sign = parts.iter().rev().find(|part| **part != 0.0).map_or(1.0, |part| part.signum());
            DQuat::from_array(parts) * sign
        };
        Self {
            translation: self.translation.map(|value| round(value, decimals.translation)),
            left: round_rotation(self.left),
            scale: self.scale.map(|value| round(value, decimals.scale)),
            right: round_rotation(self.right),
        }
    }
}

/// How many decimals each kind of field is written with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimals {
    pub translation: u8,
    pub rotation: u8,
    pub scale: u8,
}

impl Decimals {
    /// The fewest with which rounding one number moves no point by more than `slack`. The points lie within
    /// `model_reach` of the display's origin before its scale, and within `world_reach` after it.
    pub fn within(slack: f64, model_reach: f64, world_reach: f64) -> Self {
        let places = |lever: f64| libm::log10(lever / (2.0 * slack)).ceil().clamp(1.0, 12.0) as u8;
        // A quaternion holds half the angle.
        Self { translation: places(1.0), rotation: places(2.0 * world_reach).max(3), scale: places(model_reach) }
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_PI_2, PI};

    use super::*;

    #[test]
    fn an_item_is_drawn_where_its_block_would_be() {
        let fields = Fields { translation: DVec3::Y, left: DQuat::from_rotation_y(FRAC_PI_2), ..Fields::IDENTITY };
        let item = fields.block_to_item();
        assert_eq!(item.right.to_array(), [0.0, 1.0, 0.0, 0.0]);
        let drawn = (item.to_affine() * DAffine3::from_rotation_y(PI)).transform_point3(DVec3::X);
        assert!(drawn.abs_diff_eq(DVec3::new(0.0, 1.0, -1.0), 1e-12));
    }

    #[test]
    fn both_signs_of_a_rotation_round_alike() {
        let decimals = Decimals::within(1e-4, 1.0, 1.0);
        for angle in [0.3, PI] {
            let matrix = |sign: f64| Fields { left: DQuat::from_rotation_x(angle) * sign, ..Fields::IDENTITY };
            assert_eq!(matrix(1.0).rounded(decimals), matrix(-1.0).rounded(decimals));
        }
    }
}
