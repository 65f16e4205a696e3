//! The blocky look: a few solid boxes on each node, whose sides show the mesh in large texels.
//!
//! Each node's facets are turned into voxels of a texel's size, the voxels are covered by boxes, and the boxes are painted.

mod cover;
mod pieces;
mod voxels;

use std::collections::BTreeMap;

use animc_core::{Cube, PIXELS_PER_METRE, Side, Texture};
use glam::{DAffine3, DMat3, DVec2, UVec2};
use rayon::prelude::*;

use self::voxels::Grid;
use super::binding::Facet;
use super::frames::{Bounds, transformed};
use super::overlaps;
use super::paint::{Canvas, picture_size};
use super::shading::Shading;
use super::skin::Skin;
use super::triangles::Triangle;

/// About how many texels lie along the model's diagonal. A player's skin has 36.
const TEXELS: f64 = 108.0;
/// Each texel takes the commonest colour of a square of this many samples a side, so that no colours are mixed.
const OVERSAMPLING: u32 = 3;

/// Boxes in their nodes' spaces, each with the pictures of its sides. `scale` is what lengths will be multiplied by.
pub(super) fn cubes(
    skin: &Skin,
    facets: &[Facet],
    rest: &[DAffine3],
    shading: &Shading,
    (budget, gap): (usize, f64),
    scale: f64,
    upright: bool,
) -> Vec<(Cube, [Option<Texture>; 6])> {
    // The game's own texel, or a whole multiple or fraction of it.
    let finer = TEXELS / (PIXELS_PER_METRE * scale * skin.size);
    let voxel = if finer >= 1.0 { finer.round().recip() } else { finer.recip().round() } / (PIXELS_PER_METRE * scale);
    let shapes = pieces::shapes(skin);
    let mut of_shape: BTreeMap<u32, Vec<&Facet>> = BTreeMap::new();
    for facet in facets.iter().filter(|facet| facet.filler.is_none()) {
        of_shape.entry(shapes[facet.source]).or_default().push(facet);
    }
    let mut pieces = pieces::split(facets, &shapes, rest, voxel, upright);
    if pieces.len() > 2 * budget {
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.facets.len()));
        pieces.truncate(2 * budget);
    }
    let voxelise = |piece: &pieces::Piece| {
        let whole = piece.shapes.iter().flat_map(|shape| &of_shape[shape]).copied();
        Grid::of(piece, facets, whole, voxel)
    };
    let mut grids: Vec<Grid> = pieces.par_iter().map(voxelise).collect();
    let blocks = cover::boxes(&mut grids, budget);
    let mut boxes: Vec<Cube> = blocks.iter().map(|&(grid, block)| grids[grid].cube(block.low, block.high)).collect();
    overlaps::separate(&mut boxes, gap);
    let mut by_node: Vec<&Facet> = facets.iter().filter(|facet| facet.filler.is_none()).collect();
    by_node.sort_by_key(|facet| facet.node);

    let finish = |in_world: &Cube| {
        let (node, to_node) = (in_world.node, rest[in_world.node].inverse());
        let own = &by_node[by_node.partition_point(|it| it.node < node)..by_node.partition_point(|it| it.node <= node)];
        let to_box = DMat3::from_quat(in_world.rotation.inverse());
        let reach = in_world.size / 2.0 + 2.0 * voxel;
        let touches = |facet: &&&Facet| {
            let bounds = Bounds::of(facet.corners.map(|corner| to_box * (corner - in_world.center)));
            bounds.min.cmple(reach).all() && bounds.max.cmpge(-reach).all()
        };
        let mut near: Vec<&&Facet> = own.iter().filter(touches).collect();
        if near.is_empty() {
            near.extend(own);
        }
        let local = |facet: &&&Facet| Triangle {
            corners: facet.corners.map(|corner| to_node.transform_point3(corner)),
            ..skin.triangles[facet.source]
        };
        let triangles: Vec<Triangle> = near.iter().map(local).collect();
        let cube = transformed(in_world, &to_node);
        let pictures = Side::ALL.map(|side| {
            let canvas = Canvas::new(&cube, side).filter(|_| !triangles.is_empty())?;
            let lengths = DVec2::from_array(canvas.edges().map(|edge| rest[node].transform_vector3(edge).length()));
            let size = picture_size(lengths / voxel);
            Some(commonest_colours(&canvas.draw(&triangles, size * OVERSAMPLING, shading), size))
        });
        (cube, pictures)
    };
    boxes.par_iter().map(finish).collect()
}

/// Shrinks a picture to `size`. Each texel is the sample that is nearest to all the others of its square: their medoid.
fn commonest_colours(fine: &Texture, size: UVec2) -> Texture {
    let mut rgba = Vec::new();
    for (x, y) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))) {
        let samples: [[u8; 4]; OVERSAMPLING.pow(2) as usize] = std::array::from_fn(|at| {
            let within = UVec2::new(at as u32 % OVERSAMPLING, at as u32 / OVERSAMPLING);
            fine.texel((UVec2::new(x, y) * OVERSAMPLING + within).as_dvec2())
        });
        let distance = |a: &[u8; 4], b: &[u8; 4]| (0..4).map(|at| u32::from(a[at].abs_diff(b[at]))).sum::<u32>();
        let medoid =
            samples.iter().min_by_key(|sample| samples.iter().map(|other| distance(sample, other)).sum::<u32>());
        rgba.extend(medoid.unwrap_or(&samples[0]));
    }
    Texture { width: size.x, height: size.y, rgba }
}
