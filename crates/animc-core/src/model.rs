//! The optional look of an asset: boxes on nodes, and one texture.

use std::collections::BTreeSet;

use glam::{DQuat, DVec2, DVec3};

/// One side of a box, by its outward direction in the box's own axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// +X, the left of a model that faces +Z.
    PosX,
    /// -X.
    NegX,
    /// +Y, the top.
    PosY,
    /// -Y.
    NegY,
    /// +Z, the front.
    PosZ,
    /// -Z.
    NegZ,
}

impl Side {
    /// In the order of [`Cube::faces`].
    pub const ALL: [Self; 6] = [Self::PosX, Self::NegX, Self::PosY, Self::NegY, Self::PosZ, Self::NegZ];

    /// The outward direction.
    pub fn normal(self) -> DVec3 {
        [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z][self as usize]
    }

    /// Indices into [`Cube::corners`], counter-clockwise from outside: top left, bottom left, bottom right, top right.
    /// Up is +Y on the four walls, -Z on the top and +Z on the bottom.
    pub fn corners(self) -> [usize; 4] {
        [[7, 5, 1, 3], [2, 0, 4, 6], [2, 6, 7, 3], [4, 0, 1, 5], [6, 4, 5, 7], [3, 1, 0, 2]][self as usize]
    }
}

/// How the texture lies on one side of a box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    /// For each of [`Side::corners`], in texels from the texture's top left. The four are the corners of an upright
    /// rectangle, which may be turned by quarters or flipped.
    pub uv: [DVec2; 4],
}

impl Face {
    /// A face that shows a rectangle the right way up. A negative size flips it.
    pub fn upright(top_left: DVec2, size: DVec2) -> Self {
        Self { uv: [DVec2::ZERO, DVec2::Y, DVec2::ONE, DVec2::X].map(|corner| top_left + corner * size) }
    }
}

/// A box that moves with a node, in that node's local space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cube {
    /// The node that carries it.
    pub node: usize,
    /// Its middle.
    pub center: DVec3,
    /// Its turn about its middle.
    pub rotation: DQuat,
    /// Its full size along its own axes; never negative, and 0 where it is flat.
    pub size: DVec3,
    /// In the order of [`Side::ALL`]; a side without a face is not drawn.
    pub faces: [Option<Face>; 6],
    /// Whether it was fitted around a mesh that is no box.
    pub stand_in: bool,
}

impl Cube {
    /// A box along the node's axes, with no faces yet.
    pub fn new(node: usize, center: DVec3, size: DVec3) -> Self {
        Self { node, center, rotation: DQuat::IDENTITY, size, faces: [None; 6], stand_in: false }
    }

    /// The corners in the node's space. Index = x + 2y + 4z, where 1 is the high side of that axis.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|index| {
            let side = DVec3::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -0.5 } else { 0.5 }));
            self.center + self.rotation * (side * self.size)
        })
    }
}

/// An sRGB image with straight alpha.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    /// In texels; at least 1.
    pub width: u32,
    /// In texels; at least 1.
    pub height: u32,
    /// Four bytes a texel, row by row from the top.
    pub rgba: Vec<u8>,
}

impl Texture {
    /// A texture of one colour.
    pub fn plain(width: u32, height: u32, colour: [u8; 4]) -> Self {
        Self { width, height, rgba: colour.repeat(width as usize * height as usize) }
    }

    /// The texel under a position given in texels; positions outside clamp to the edge.
    pub fn texel(&self, at: DVec2) -> [u8; 4] {
        let (x, y) = ((at.x as u32).min(self.width - 1), (at.y as u32).min(self.height - 1));
        let start = (y as usize * self.width as usize + x as usize) * 4;
        std::array::from_fn(|channel| self.rgba[start + channel])
    }
}

/// The boxes of an asset and the one atlas that all their faces use.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// In the order of the source.
    pub cubes: Vec<Cube>,
    /// Every material and plain colour of the source.
    pub texture: Texture,
    /// Nodes that move some of the source's mesh but carry no box, such as a joint with little weight.
    pub deformers: BTreeSet<usize>,
}

impl Model {
    /// A model of these boxes.
    pub fn new(cubes: Vec<Cube>, texture: Texture) -> Self {
        Self { cubes, texture, deformers: BTreeSet::new() }
    }

    /// The nodes that move something visible themselves, not only through their children.
    pub fn drawn_nodes(&self) -> BTreeSet<usize> {
        self.cubes.iter().map(|cube| cube.node).chain(self.deformers.iter().copied()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_side_winds_counter_clockwise_from_its_top_left() {
        let corners = Cube::new(0, DVec3::ZERO, DVec3::ONE).corners();
        for side in Side::ALL {
            let [top_left, bottom_left, bottom_right, top_right] = side.corners().map(|index| corners[index]);
            assert_eq!((bottom_left - top_left).cross(bottom_right - bottom_left), side.normal());
            assert_eq!(top_left + bottom_left + bottom_right + top_right, side.normal() * 2.0);
            let up = match side {
                Side::PosY => DVec3::NEG_Z,
                Side::NegY => DVec3::Z,
                _ => DVec3::Y,
            };
            assert_eq!(top_left - bottom_left, up);
        }
    }
}
