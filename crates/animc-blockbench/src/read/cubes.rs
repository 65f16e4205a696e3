//! Cube elements.

use animc_bedrock::boxes::{SIDES, place, to_box, unfold};
use animc_bedrock::files::{FACE_NAMES, FaceUv};
use animc_core::{Cube, Face, Side};
use animc_files::json::Span;
use glam::{DAffine3, DVec2, DVec3};

use super::dialect::Dialect;
use super::fields::{Fields, Result, to_numbers};
use super::outliner::{Element, rotation_about};
use super::textures::Textures;

/// A cube in its joint's frame, in model space.
pub(super) struct Cuboid {
    pub joint: usize,
    /// Of its middle.
    matrix: DAffine3,
    size: DVec3,
    /// In the order of [`FACE_NAMES`], each with its page. UVs run from 0 to 1 across that.
    faces: [Option<(usize, Face)>; 6],
}

impl Cuboid {
    pub fn read(element: &Element<'_>, dialect: Dialect, textures: &Textures<'_>) -> Result<Self> {
        let fields = element.fields;
        let (from, to) = (fields.vector("from")?, fields.vector_or("to", DVec3::ONE)?);
        let (origin, angles) = (fields.vector("origin")?, fields.vector("rotation")?);
        let mut size = (to - from) * fields.vector_or("stretch", DVec3::ONE)?;
        size += 2.0 * fields.number("inflate")?.unwrap_or_default();
        let mut middle = from.midpoint(to);
        if fields.is_on("rescale")? {
            // Java Edition stretches a turned cube back out to the sides of its block.
            let axis = angles.abs().max_position();
            let mut factors = DVec3::splat(libm::cos(angles[axis].abs().min(45.0).to_radians()).recip());
            factors[axis] = 1.0;
            size *= factors;
            middle = origin + (middle - origin) * factors;
        }
        Ok(Self {
            joint: element.joint,
            matrix: element.to_joint * rotation_about(origin, angles) * DAffine3::from_translation(middle),
            size,
            faces: faces(fields, to - from, dialect, textures)?,
        })
    }

    /// How far a corner can be from the joint, in px.
    pub fn reach(&self) -> f64 {
        self.matrix.translation.length() + self.size.length() / 2.0
    }

    pub fn pages(&self) -> impl Iterator<Item = usize> + '_ {
        self.faces.iter().flatten().map(|(page, _)| *page)
    }

    /// As a box of the model. `map` takes a UV on a page to the one that the box has, or leaves the face out.
    pub fn to_box(&self, map: impl Fn(usize, DVec2) -> Option<DVec2>) -> Cube {
        let mapped = |(page, face): (usize, Face)| {
            let [a, b, c, d] = face.uv.map(|uv| map(page, uv));
            Some(Face { uv: [a?, b?, c?, d?] })
        };
        to_box(self.joint, &self.matrix, self.size, self.faces.map(|face| face.and_then(mapped)))
    }
}

fn faces(
    cube: Fields<'_>,
    size: DVec3,
    dialect: Dialect,
    textures: &Textures<'_>,
) -> Result<[Option<(usize, Face)>; 6]> {
    let mut unfolded = None;
    if cube.flag("box_uv")?.unwrap_or(dialect.box_uv) {
        let corner = cube.get("uv_offset").map_or(Ok([0.0; 2]), to_numbers)?;
        let is_mirrored = cube.is_on("mirror_uv")? || (dialect.mirrors_by_shade && cube.is_off("shade")?);
        unfolded = Some(unfold(corner.into(), size, is_mirrored));
    }
    let listed = cube.object("faces")?;
    let mut faces = [None; 6];
    for (index, name) in FACE_NAMES.into_iter().enumerate() {
        let fields = listed.map_or(Ok(None), |listed| listed.object(name))?;
        let Some(page) = textures.page_of(fields) else { continue };
        let face = match (unfolded, fields) {
            (Some(unfolded), _) => unfolded[index],
            (None, Some(fields)) => own_uv(fields, SIDES[index], size)?,
            (None, None) => Face::upright(DVec2::ZERO, DVec2::ONE),
        };
        faces[index] = Some((page, Face { uv: face.uv.map(|uv| uv / textures.pages[page].uv_size) }));
    }
    Ok(faces)
}

fn own_uv(face: Fields<'_>, side: Side, size: DVec3) -> Result<Face> {
    let [left, top, right, bottom] = face.get("uv").map_or(Ok([0.0, 0.0, 1.0, 1.0]), to_numbers)?;
    let (mut first, mut last) = (DVec2::new(left, top), DVec2::new(right, bottom));
    // Blockbench counts the top and the bottom from the other end than Bedrock does.
    if matches!(side, Side::PosY | Side::NegY) {
        std::mem::swap(&mut first, &mut last);
    }
    let quarters = (face.number("rotation")?.unwrap_or_default() / 90.0).round().rem_euclid(4.0) as usize;
    Ok(place(FaceUv { uv: first, size: Some(last - first), rotation: Some((quarters, Span::default())) }, side, size))
}
