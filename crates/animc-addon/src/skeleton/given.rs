//! Animating a geometry that exists.

use std::collections::BTreeMap;
use std::path::Path;

use animc_bedrock::space::file_to_gltf;
use animc_bedrock::{ENTITY_SCALE, Library};
use animc_core::{Asset, Diagnostic, Node, Result, Role, Texture, Transform, Validated};
use animc_files::warning_listing;
use animc_mixer::bone_names::canonical_bone_name;
use animc_transform::mesh::{Mesh, Primitive, Scene};
use animc_transform::retarget::player::{self, Player};
use animc_transform::retarget::{Report, Target, TargetKind};
use glam::DVec3;

use super::binding::{Binding, plain_texture};
use super::geometry::Look;
use super::selection::locator_nodes;
use super::{Precision, Skeleton};

/// The user's own geometry.
#[derive(Clone, Debug)]
pub struct GivenRig {
    /// Whether bones keep the source's path through space, in place of turning about their own pivots.
    pub exact: bool,
    look: Look,
    joints: animc_bedrock::Skeleton,
    /// The corners of each joint's cubes, in its own space.
    corners: Vec<Vec<DVec3>>,
    /// Each with its joint, and its place in that joint's space.
    locators: Vec<(String, usize, DVec3)>,
    texture: Texture,
}

impl GivenRig {
    /// The geometry `id` of the file `own` or of the whole library; without an id, the only one there.
    ///
    /// # Errors
    /// If it cannot be read, or there is no such geometry.
    pub fn choose(path: &Path, library: &Library, own: Option<String>, id: Option<&str>) -> Result<Self> {
        if let Some(source) = library.sources().iter().find(|source| Some(&source.name) == own.as_ref()) {
            source.json.as_ref().map_err(Clone::clone)?;
        }
        let all = library.all(|file| &file.geometries);
        let all: Vec<_> = all.filter(|found| own.as_ref().is_none_or(|own| found.source.name == *own)).collect();
        let is_meant = |name: &str| {
            let short = name.strip_prefix("geometry.").unwrap_or(name);
            id.map_or(all.len() == 1, |id| id.eq_ignore_ascii_case(name) || id.eq_ignore_ascii_case(short))
        };
        let Some(&found) = all.iter().find(|geometry| is_meant(&geometry.identifier)) else {
            let what = id.map_or("--rig-geometry must choose one of its geometries".to_owned(), |id| {
                format!("it has no geometry {id:?}, only")
            });
            let listed = warning_listing(all.iter().map(|geometry| geometry.identifier.value.clone()), &what);
            return Err(listed.unwrap_or_else(no_geometry).in_file(path));
        };
        let (geometry, joints) = library.skeleton(found)?;
        let corners = joints.joints().iter().map(|joint| {
            let bone = &geometry.bones[joint.bone];
            let corners = bone.drawn_cubes().iter().flat_map(|cube| bone.cube_corners(cube));
            corners.map(animc_bedrock::space::model_to_gltf).collect()
        });
        let mut locators = Vec::new();
        for (index, joint) in joints.joints().iter().enumerate() {
            for locator in &geometry.bones[joint.bone].locators {
                locators.push((locator.name.value.clone(), index, file_to_gltf(locator.offset - joint.pivot)));
            }
        }
        let look = Look::Given { id: geometry.identifier.value.clone(), file: found.source.text.clone() };
        Ok(Self { exact: false, look, corners: corners.collect(), joints, locators, texture: plain_texture() })
    }

    /// The game's player. An entity that wears it gets a geometry with the same bones, and a plain skin.
    pub fn player(player: Player) -> Self {
        let bones = player.bones();
        let id = if player == Player::Slim { "geometry.animc.player_slim" } else { "geometry.animc.player" };
        let joints = bones.iter().enumerate().map(|(index, bone)| super::player::joint(index, bone));
        Self {
            exact: false,
            look: Look::Given { id: id.to_owned(), file: format!("{:#}\n", super::player::geometry_file(id, &bones)) },
            joints: animc_bedrock::Skeleton::from_joints(joints.collect()),
            corners: bones.iter().map(super::player::corners).collect(),
            locators: Vec::new(),
            texture: player::skin(&bones),
        }
    }

    /// The bones, and after them the locators, for the retargeter.
    pub(crate) fn target(&self) -> Target {
        let mut rig = self.joints.to_rig();
        for (name, joint, translation) in &self.locators {
            let rest = Transform { translation: *translation, ..Transform::IDENTITY };
            rig.push(Node::new(name, Some(*joint)).with_rest(rest).with_role(Role::Locator));
        }
        let mut scene = Scene::default();
        for (node, corners) in self.corners.iter().enumerate() {
            let positions = corners.iter().map(|corner| corner.as_vec3()).collect();
            scene.meshes.push(Mesh {
                node,
                primitives: vec![Primitive { positions, ..Primitive::default() }],
                ..Mesh::default()
            });
        }
        Target::new(
            Asset::new(rig, Vec::new()),
            scene,
            TargetKind::Geometry { exact: self.exact, scale_node: ENTITY_SCALE },
        )
    }

    pub(super) fn skeleton(&self, asset: &Validated, retarget: &Report, precision: Precision) -> Skeleton {
        let nodes = retarget.nodes[..self.corners.len()].to_vec();
        let mut binding = Binding { joints: &self.joints, corners: &self.corners, nodes, shifts: Vec::new() };
        let apart = binding.pivots_apart(&asset.rig, precision.tolerance.metres());
        if !retarget.keeps_path {
            binding.shift_onto_pivots(&asset.rig);
        }
        let mut skeleton =
            Skeleton { texture: self.texture.clone(), ..binding.bind(asset, precision, self.look.clone()) };
        let warning = warning_listing(apart, "these bones turn about the rig's pivots, which are not the source's");
        let warning = warning.map(|warning| warning.with_cure("--rig-exact keeps the source's path through space"));
        skeleton.warnings.extend(warning.filter(|_| !retarget.keeps_path));
        let by_name: BTreeMap<String, &String> =
            self.locators.iter().map(|(name, ..)| (canonical_bone_name(name), name)).collect();
        let named =
            |node: usize| Some((node, (*by_name.get(&canonical_bone_name(&asset.rig.nodes[node].name))?).clone()));
        skeleton.locators = locator_nodes(asset).into_iter().filter_map(named).collect();
        skeleton
    }
}

fn no_geometry() -> Diagnostic {
    Diagnostic::new("it holds no geometry").with_cure("give --rig a .geo.json file")
}
