//! Minecraft's player, from its known measures.

use animc_core::{Asset, Cube, Face, Model, Node, Rig, Role, Side, Texture, Transform};
use glam::{DVec2, DVec3};

/// A bone. Lengths are in px from between the feet, with +X the player's left and +Z its front.
#[derive(Clone, Debug)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    pub pivot: DVec3,
    pub cube: Option<SkinCube>,
}

/// A box with the game's box UV on a skin of 64 by 64 texels.
#[derive(Clone, Copy, Debug)]
pub struct SkinCube {
    /// Its lowest corner.
    pub origin: DVec3,
    pub size: DVec3,
    pub uv: DVec2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    Wide,
    Slim,
}

const SKIN_SIZE: u32 = 64;
const HEAD: SkinCube = SkinCube { origin: DVec3::new(-4.0, 24.0, -4.0), size: DVec3::splat(8.0), uv: DVec2::ZERO };
const TORSO: SkinCube =
    SkinCube { origin: DVec3::new(-4.0, 12.0, -2.0), size: DVec3::new(8.0, 12.0, 4.0), uv: DVec2::new(16.0, 16.0) };
/// The name, the sign of X, and the UVs of the arm and the leg.
const SIDES: [(&str, f64, [f64; 2], [f64; 2]); 2] =
    [("right", -1.0, [40.0, 16.0], [0.0, 16.0]), ("left", 1.0, [32.0, 48.0], [16.0, 48.0])];

fn add(
    bones: &mut Vec<Bone>,
    name: &str,
    parent: Option<usize>,
    pivot: [f64; 3],
    cube: Option<SkinCube>,
) -> Option<usize> {
    bones.push(Bone { name: name.to_owned(), parent, pivot: pivot.into(), cube });
    Some(bones.len() - 1)
}

fn limb(middle: f64, width: f64, [bottom, top]: [f64; 2], uv: [f64; 2]) -> Option<SkinCube> {
    Some(SkinCube {
        origin: DVec3::new(middle - width / 2.0, bottom, -2.0),
        size: DVec3::new(width, top - bottom, 4.0),
        uv: uv.into(),
    })
}

impl Player {
    pub const NAMES: [(&str, Self); 2] = [("player", Self::Wide), ("player-slim", Self::Slim)];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| *known == name).map(|&(_, player)| player)
    }

    /// The bones of Bedrock's player that an animation can move.
    pub fn bones(self) -> Vec<Bone> {
        let (width, drop) = if self == Self::Slim { (3.0, 0.5) } else { (4.0, 0.0) };
        let bones = &mut Vec::new();
        let root = add(bones, "root", None, [0.0; 3], None);
        let waist = add(bones, "waist", root, [0.0, 12.0, 0.0], None);
        let body = add(bones, "body", waist, [0.0, 24.0, 0.0], Some(TORSO));
        add(bones, "head", body, [0.0, 24.0, 0.0], Some(HEAD));
        for (side, x, arm_uv, leg_uv) in SIDES {
            let cube = limb(x * (4.0 + width / 2.0), width, [12.0 - drop, 24.0 - drop], arm_uv);
            let arm = add(bones, &format!("{side}Arm"), body, [5.0 * x, 22.0 - drop, 0.0], cube);
            add(bones, &format!("{side}Item"), arm, [6.0 * x, 15.0 - drop, -1.0], None);
            add(bones, &format!("{side}Leg"), root, [1.9 * x, 12.0, 0.0], limb(1.9 * x, 4.0, [0.0, 12.0], leg_uv));
        }
        add(bones, "cape", body, [0.0, 24.0, -3.0], None);
        std::mem::take(bones)
    }
}

/// The player as Emotecraft poses it. `body` is the whole of it, and a `_bend` bone is the lower half of a limb.
pub fn emote_bones() -> Vec<Bone> {
    let bones = &mut Vec::new();
    let body = add(bones, "body", None, [0.0, 12.0, 0.0], None);
    add(bones, "torso", body, [0.0, 24.0, 0.0], Some(TORSO));
    add(bones, "head", body, [0.0, 24.0, 0.0], Some(HEAD));
    for (side, x, uv, _) in SIDES {
        let arm = add(bones, &format!("{side}_arm"), body, [5.0 * x, 22.0, 0.0], limb(6.0 * x, 4.0, [18.0, 24.0], uv));
        let bend =
            add(bones, &format!("{side}_arm_bend"), arm, [5.0 * x, 18.0, 0.0], limb(6.0 * x, 4.0, [12.0, 18.0], uv));
        add(bones, &format!("{side}_item"), bend, [6.0 * x, 12.0, 2.0], None);
    }
    // The mod turns a leg about a point 0.1 px from the middle of the game's box.
    for (side, x, _, uv) in SIDES {
        let leg = add(bones, &format!("{side}_leg"), body, [2.0 * x, 12.0, 0.0], limb(1.9 * x, 4.0, [6.0, 12.0], uv));
        add(bones, &format!("{side}_leg_bend"), leg, [2.0 * x, 6.0, 0.0], limb(1.9 * x, 4.0, [0.0, 6.0], uv));
    }
    std::mem::take(bones)
}

impl SkinCube {
    /// The top left corner and the size of a side on the skin.
    fn rectangle(&self, side: Side) -> [DVec2; 2] {
        let DVec3 { x, y, z } = self.size;
        let [left, top, width, height] = match side {
            Side::NegX => [0.0, z, z, y],
            Side::PosZ => [z, z, x, y],
            Side::PosX => [z + x, z, z, y],
            Side::NegZ => [2.0 * z + x, z, x, y],
            Side::PosY => [z, 0.0, x, z],
            Side::NegY => [z + x, 0.0, x, z],
        };
        [self.uv + DVec2::new(left, top), DVec2::new(width, height)]
    }
}

/// The bones as a rig, with their boxes in [`skin`].
pub fn asset(bones: &[Bone]) -> Asset {
    let mut rig = Rig::default();
    let mut cubes = Vec::new();
    for bone in bones {
        let translation = (bone.pivot - bone.parent.map_or(DVec3::ZERO, |parent| bones[parent].pivot)) / 16.0;
        let rest = Transform { translation, ..Transform::IDENTITY };
        let node = rig.push(Node::new(&bone.name, bone.parent).with_rest(rest).with_role(Role::Bone));
        if let Some(own) = bone.cube {
            let mut cube = Cube::new(node, (own.origin + own.size / 2.0 - bone.pivot) / 16.0, own.size / 16.0);
            cube.faces =
                Side::ALL.map(|side| own.rectangle(side)).map(|[corner, size]| Some(Face::upright(corner, size)));
            cubes.push(cube);
        }
    }
    let mut asset = Asset::new(rig, Vec::new());
    asset.model = Some(Model::new(cubes, skin(bones)));
    asset
}

/// A plain mannequin, with eyes to show its front and cuffs to show its limbs' ends.
pub fn skin(bones: &[Bone]) -> Texture {
    const WOOD: [u8; 4] = [222, 184, 135, 255];
    const DARK: [u8; 4] = [52, 48, 60, 255];
    let mut texture = Texture::plain(SKIN_SIZE, SKIN_SIZE, [0; 4]);
    let mut paint = |[corner, size]: [DVec2; 2], colour: [u8; 4]| {
        for y in corner.y as usize..(corner.y + size.y) as usize {
            for x in corner.x as usize..(corner.x + size.x) as usize {
                texture.rgba[(y * SKIN_SIZE as usize + x) * 4..][..4].copy_from_slice(&colour);
            }
        }
    };
    for cube in bones.iter().filter_map(|bone| bone.cube) {
        let (cloth, cuff) = match cube.origin.y {
            24.0.. => (WOOD, WOOD),
            ..11.0 => ([88, 96, 116, 255], DARK),
            _ if cube.size.x == TORSO.size.x => ([196, 98, 66, 255], DARK),
            _ => ([224, 132, 92, 255], WOOD),
        };
        for side in Side::ALL {
            let [corner, size] = cube.rectangle(side);
            paint([corner, size], if side == Side::NegY { cuff } else { cloth });
            if side.normal().y == 0.0 {
                paint([corner + DVec2::Y * (size.y - 2.0), size.with_y(2.0)], cuff);
            }
        }
    }
    for x in [10.0, 13.0] {
        paint([DVec2::new(x, 11.0), DVec2::new(1.0, 2.0)], DARK);
    }
    texture
}
