//! From boxes to display entities.

use std::collections::{BTreeMap, BTreeSet};

use animc_compactor::display::DisplayEntity;
use animc_core::measure::{axis_lengths, shell_offsets};
use animc_core::{Cube, Diagnostic, Face, Length, Model, Role, Texture, Validated};
use animc_files::names::legal;
use animc_files::note_listing;
use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::elements::Element;
use super::game::Game;

/// The side of the box that shows a node of a model with no boxes.
const MARKER_SIZE: Length = Length::from_px(2.0);
/// How far from its origin an item model may reach, in its own blocks.
const ITEM_REACH: f64 = 1.5;

/// The boxes that draw something. A source with none gets a small one on each bone and object.
pub fn drawn_model(asset: &Validated, warnings: &mut Vec<Diagnostic>) -> Model {
    if let Some(mut model) = asset.model.clone() {
        model.cubes.retain(|cube| cube.faces.iter().any(Option::is_some));
        if !model.cubes.is_empty() {
            return model;
        }
    }
    let rest = asset.rig.rest_world();
    let marked = (0..rest.len()).filter(|&node| matches!(asset.rig.nodes[node].role, Role::Bone | Role::Object));
    let markers = marked.clone().map(|node| {
        let mut cube = Cube::new(node, DVec3::ZERO, shell_offsets(axis_lengths(&rest[node]), MARKER_SIZE.metres()));
        cube.faces = [Some(Face::upright(DVec2::ZERO, DVec2::ONE)); 6];
        cube
    });
    let labels = marked.map(|node| asset.rig.label(node));
    warnings.extend(note_listing(
        labels,
        "the source has no boxes, so a small one marks each of these",
        ["node", "drawn as markers"],
    ));
    Model::new(markers.collect(), Texture::plain(1, 1, [255; 4]))
}

/// Whether flat cubes, cut to shape by the texture, make up the model. A pack does not say which cubes were fitted.
pub fn has_surface_look(model: &Model) -> bool {
    let flat: Vec<&Cube> = model.cubes.iter().filter(|cube| cube.size.min_element() == 0.0).collect();
    let is_mostly_flat = flat.len() >= 16 && 4 * flat.len() > 3 * model.cubes.len();
    let is_cut_out = |cube: &&Cube| {
        cube.faces.iter().flatten().any(|face| model.texture.texel(face.uv[0].lerp(face.uv[2], 0.02))[3] == 0)
    };
    flat.iter().any(|cube| cube.stand_in) || is_mostly_flat && flat.iter().any(is_cut_out)
}

/// One part for each box, in their order. A block fills the unit cube.
pub fn blocks(asset: &Validated, model: &Model) -> Vec<DisplayEntity> {
    let rest = asset.rig.rest_world();
    let part = |cube: &Cube| {
        // A box that rests mirrored is mirrored back, or it would be drawn inside out.
        let size = cube.size * unmirroring(&rest[cube.node].matrix3);
        let placed = DAffine3::from_rotation_translation(cube.rotation, cube.center);
        let (middle, shrink) = (DVec3::splat(0.5), size.map(|side| if side.abs() > 1e-9 { 1.0 / side } else { 0.0 }));
        DisplayEntity {
            node: cube.node,
            frame: placed * DAffine3::from_scale(size) * DAffine3::from_translation(-middle),
            corners: Cube::new(0, middle, DVec3::ONE).corners().to_vec(),
            node_spaces: vec![DAffine3::from_translation(middle) * DAffine3::from_scale(shrink) * placed.inverse()],
        }
    };
    model.cubes.iter().map(part).collect()
}

/// The scale that undoes the mirroring of `matrix`, if it has any.
fn unmirroring(matrix: &DMat3) -> DVec3 {
    DVec3::new(if matrix.determinant() < 0.0 { -1.0 } else { 1.0 }, 1.0, 1.0)
}

/// An item display and its model.
pub struct Item {
    pub part: DisplayEntity,
    pub elements: Vec<Element>,
}

/// Boxes that never move against each other share an item, as far as the game's models can turn them. Its origin is
/// the pivot that they turn about, so that the client's blend swings them round it. A node that `carried` an item
/// of this name before does so again, for the clips that stay in the pack.
pub fn items(asset: &Validated, model: &Model, game: Game, carried: &BTreeSet<&str>) -> Vec<Item> {
    let (rest, carriers) = (asset.rig.rest_world(), carriers(asset, carried));
    let mut by_carrier: BTreeMap<usize, Vec<Item>> = BTreeMap::new();
    for cube in &model.cubes {
        let (node, to_carrier) = carriers[cube.node];
        let items = by_carrier.entry(node).or_default();
        if items.iter_mut().any(|item| item.add(cube, &to_carrier, game)) {
            continue;
        }
        // The box's own axes always fit; the carrier's leave the most room for others.
        let own_axes = to_carrier.matrix3 * DMat3::from_quat(cube.rotation);
        items.extend([DMat3::IDENTITY, own_axes].into_iter().find_map(|axes| {
            let frame = DAffine3::from_mat3(axes * DMat3::from_diagonal(unmirroring(&(rest[node].matrix3 * axes))));
            let part = DisplayEntity { node, frame, corners: Vec::new(), node_spaces: Vec::new() };
            let mut item = Item { part, elements: Vec::new() };
            item.add(cube, &to_carrier, game).then_some(item)
        }));
    }
    by_carrier.into_values().flatten().map(Item::fitted).collect()
}

/// For each node, the nearest one at or above it that can move or hide, and the matrix into that one's space.
fn carriers(asset: &Validated, carried: &BTreeSet<&str>) -> Vec<(usize, DAffine3)> {
    let mut unmet = carried.clone();
    let mut animated: Vec<bool> =
        asset.rig.nodes.iter().map(|node| unmet.remove(&*legal(&node.name, "part"))).collect();
    for (&node, tracks) in asset.clips.iter().flat_map(|clip| &clip.tracks) {
        animated[node] |= tracks.moves() || tracks.visibility.is_some();
    }
    let mut carriers: Vec<(usize, DAffine3)> = Vec::new();
    for (index, node) in asset.rig.nodes.iter().enumerate() {
        let fixed_parent = node.parent.filter(|_| !animated[index] && node.visible);
        let carried = fixed_parent.map(|parent| (carriers[parent].0, carriers[parent].1 * node.rest.to_affine()));
        // Boxes are fitted by inverting this matrix, so it must not be nearly flat.
        let is_solid =
            |matrix: &DAffine3| matrix.matrix3.determinant().abs() > 1e-6 * axis_lengths(matrix).max_element().powi(3);
        carriers.push(carried.filter(|(_, matrix)| is_solid(matrix)).unwrap_or((index, DAffine3::IDENTITY)));
    }
    carriers
}

impl Item {
    /// Takes a box, if the game can draw it in this item's space.
    fn add(&mut self, cube: &Cube, to_carrier: &DAffine3, game: Game) -> bool {
        let space = self.part.frame.inverse() * *to_carrier;
        let Some(element) = Element::fit(cube, &space, game.turns()) else { return false };
        self.elements.push(element);
        self.part.corners.extend(cube.corners().map(|corner| space.transform_point3(corner)));
        if !self.part.node_spaces.contains(&space) {
            self.part.node_spaces.push(space);
        }
        true
    }

    /// Scaled by a power of two into the bounds of an item model, unless it lies well in them already.
    fn fitted(mut self) -> Self {
        let reach = self.elements.iter().map(Element::reach).fold(0.0, f64::max) / ITEM_REACH;
        if reach == 0.0 || (1.0 / 16.0..=1.0).contains(&reach) {
            return self;
        }
        let factor = libm::exp2(-libm::log2(reach).ceil());
        let scale = DAffine3::from_scale(DVec3::splat(factor));
        self.part.frame *= scale.inverse();
        self.part.corners.iter_mut().for_each(|corner| *corner *= factor);
        self.part.node_spaces.iter_mut().for_each(|space| *space = scale * *space);
        self.elements.iter_mut().for_each(|element| element.scale(factor));
        self
    }
}
