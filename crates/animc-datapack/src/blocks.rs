//! The block that stands for a box.

use std::str::FromStr;

use animc_core::{Cube, Diagnostic, Texture};
use glam::{DVec2, DVec3};

use super::instance::Look;

/// Blocks of one even colour, which bear being stretched, and roughly that colour.
const PALETTE: [(&str, u32); 33] = [
    ("white_concrete", 0xcfd5d6),
    ("light_gray_concrete", 0x7d7d73),
    ("gray_concrete", 0x36393d),
    ("black_concrete", 0x080a0f),
    ("brown_concrete", 0x603b1f),
    ("red_concrete", 0x8e2020),
    ("orange_concrete", 0xe06100),
    ("yellow_concrete", 0xf0af15),
    ("lime_concrete", 0x5ea818),
    ("green_concrete", 0x495b24),
    ("cyan_concrete", 0x157788),
    ("light_blue_concrete", 0x2389c6),
    ("blue_concrete", 0x2c2e8f),
    ("purple_concrete", 0x641f9c),
    ("magenta_concrete", 0xa9309f),
    ("pink_concrete", 0xd5658e),
    ("terracotta", 0x985e43),
    ("white_terracotta", 0xd1b2a1),
    ("light_gray_terracotta", 0x876a61),
    ("gray_terracotta", 0x392a23),
    ("black_terracotta", 0x251610),
    ("brown_terracotta", 0x4d3323),
    ("red_terracotta", 0x8f3d2e),
    ("orange_terracotta", 0xa15325),
    ("yellow_terracotta", 0xba8523),
    ("lime_terracotta", 0x677534),
    ("green_terracotta", 0x4c532a),
    ("cyan_terracotta", 0x565b5b),
    ("light_blue_terracotta", 0x716c89),
    ("blue_terracotta", 0x4a3b5b),
    ("purple_terracotta", 0x764656),
    ("magenta_terracotta", 0x95586c),
    ("pink_terracotta", 0xa14e4e),
];

/// A block's id with its namespace, in letters that cannot end a command's string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block(String);

impl FromStr for Block {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let (namespace, path) = text.split_once(':').unwrap_or(("minecraft", text));
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.'))
        };
        if is_word(namespace) && path.split('/').all(is_word) {
            return Ok(Self(format!("{namespace}:{path}")));
        }
        Err(Diagnostic::new(format!("{text:?} is not the id of a block"))
            .with_cure("write it like oak_planks or minecraft:stone, without properties"))
    }
}

pub(super) fn look(chosen: Option<&Block>, cube: &Cube, texture: &Texture) -> Look {
    let by_colour = || format!("minecraft:{}", nearest(mean_colour(cube, texture)).0);
    Look::Block(chosen.map_or_else(by_colour, |block| block.0.clone()))
}

/// The colour of the block that a cube gets.
pub(super) fn colour(cube: &Cube, texture: &Texture) -> Option<[u8; 3]> {
    nearest(mean_colour(cube, texture)).1.to_be_bytes().last_chunk().copied()
}

/// The colour of a block that animc chooses by itself.
pub(super) fn colour_of_block(id: &str) -> Option<[u8; 3]> {
    let name = id.strip_prefix("minecraft:").unwrap_or(id);
    PALETTE.iter().find(|block| block.0 == name)?.1.to_be_bytes().last_chunk().copied()
}

/// Over a grid on each face, by area and opacity.
fn mean_colour(cube: &Cube, texture: &Texture) -> DVec3 {
    const GRID: u8 = 4;
    let areas = [cube.size.y * cube.size.z, cube.size.x * cube.size.z, cube.size.x * cube.size.y];
    let (mut sum, mut total) = (DVec3::ZERO, 0.0);
    for (side, face) in cube.faces.iter().enumerate().filter_map(|(side, face)| Some((side, (*face)?))) {
        for cell in 0..GRID * GRID {
            let place = (DVec2::new(f64::from(cell % GRID), f64::from(cell / GRID)) + 0.5) / f64::from(GRID);
            let [red, green, blue, alpha] =
                texture.texel(face.uv[0] + (face.uv[2] - face.uv[0]) * place).map(f64::from);
            sum += DVec3::new(red, green, blue) * alpha * areas[side / 2];
            total += alpha * areas[side / 2];
        }
    }
    if total > 0.0 { sum / total } else { DVec3::splat(255.0) }
}

fn nearest(colour: DVec3) -> (&'static str, u32) {
    // The eye is keenest for green and dullest for red.
    let distance = |rgb: u32| {
        let [_, channels @ ..] = rgb.to_be_bytes().map(f64::from);
        let gap = DVec3::from_array(channels) - colour;
        gap.dot(gap * DVec3::new(2.0, 4.0, 3.0))
    };
    *PALETTE.iter().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1))).unwrap_or(&PALETTE[0])
}
