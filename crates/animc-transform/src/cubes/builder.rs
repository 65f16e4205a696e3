//! Gathers cubes and the pictures of their sides into a model.

use animc_core::limits::{MAX_CUBES, MAX_MAGNITUDE, MAX_TEXTURE_SIDE};
use animc_core::{Cube, Diagnostic, Face, Model, Result, Side, Texture};
use glam::{DVec3, UVec2};

use super::atlas::Atlas;
use super::exact::ExactBox;
use super::limbs::paint_cut;
use super::paint::{Canvas, Layout};
use super::shading::Shading;

/// Past this many texels, each further side of a box is drawn in one colour.
const MAX_DRAWN_TEXELS: usize = 16 << 20;

pub(super) struct Builder<'a> {
    shading: &'a Shading<'a>,
    cubes: Vec<Cube>,
    atlas: Atlas,
    faces: usize,
    /// The segments of limbs: each cube's index, its cuts and its inflation.
    segments: Vec<(usize, Vec<[Side; 2]>, DVec3)>,
    /// The fitted flat cubes, whose back shows their front.
    flat: Vec<usize>,
}

impl<'a> Builder<'a> {
    pub fn new(shading: &'a Shading) -> Self {
        let atlas = Atlas::new(MAX_TEXTURE_SIDE);
        Self { shading, cubes: Vec::new(), atlas, faces: 0, segments: Vec::new(), flat: Vec::new() }
    }

    pub fn cube_count(&self) -> usize {
        self.cubes.len()
    }

    /// Of the exact boxes.
    pub fn face_count(&self) -> usize {
        self.faces
    }

    pub fn check_limits(&self) -> Result<()> {
        if self.cubes.len() > MAX_CUBES {
            let message = format!("the meshes hold more than the limit of {MAX_CUBES} boxes");
            return Err(Diagnostic::new(message).with_code("limit").with_cure("use a simpler model"));
        }
        Ok(())
    }

    pub fn add_box(&mut self, found: ExactBox) {
        let ExactBox { cube, sides, cuts, inflation } = found;
        let index = self.cubes.len();
        let is_flat = cube.size.min_element() == 0.0;
        for (number, side) in Side::ALL.into_iter().enumerate().filter(|_| index < MAX_CUBES) {
            let shows_behind = |front| is_flat && self.shading.material(front).double_sided;
            let triangles = match (&sides[number][..], &sides[number ^ 1][..]) {
                ([], behind @ [front, ..]) if shows_behind(front) => behind,
                (own, _) => own,
            };
            let Some(canvas) = Canvas::new(&cube, side).filter(|_| !triangles.is_empty()) else { continue };
            self.faces += usize::from(!sides[number].is_empty());
            match canvas.layout(triangles, self.shading) {
                Layout::Direct(material, face) => self.atlas.use_image((index, number), material, face),
                Layout::Redrawn(size) => {
                    let size = if self.atlas.drawn > MAX_DRAWN_TEXELS { UVec2::ONE } else { size };
                    self.atlas.use_picture((index, number), canvas.draw(triangles, size, self.shading));
                }
            }
        }
        if !cuts.is_empty() {
            self.faces += cuts.len();
            self.segments.push((index, cuts, inflation));
        }
        self.cubes.extend((index <= MAX_CUBES).then_some(cube));
    }

    /// Puts the boxes' images into an atlas of this side. If fitted cubes follow, they get at least half of it.
    pub fn close_boxes(&mut self, side: Option<u32>, has_fitted: bool) {
        self.atlas.close_images(self.shading, side.unwrap_or(MAX_TEXTURE_SIDE), has_fitted);
    }

    pub fn has_room(&self, pictures: &[UVec2]) -> bool {
        self.atlas.has_room(pictures)
    }

    pub fn add_flat(&mut self, cube: Cube, picture: Texture) {
        self.flat.push(self.cubes.len());
        self.add_solid(cube, [None, None, None, None, Some(picture), None]);
    }

    pub fn add_solid(&mut self, mut cube: Cube, pictures: [Option<Texture>; 6]) {
        for (side, picture) in pictures.into_iter().enumerate() {
            picture.into_iter().for_each(|picture| self.atlas.use_picture((self.cubes.len(), side), picture));
        }
        cube.stand_in = true;
        self.cubes.push(cube);
    }

    pub fn finish(mut self, warnings: &mut Vec<Diagnostic>) -> Model {
        let is_coarse = self.atlas.drawn > MAX_DRAWN_TEXELS && self.flat.is_empty();
        let (texture, is_shrunk) = self.atlas.finish(&mut self.cubes);
        if is_coarse || is_shrunk {
            let warning = Diagnostic::new("the textures do not fit into one atlas, and lose detail").with_code("limit");
            warnings.push(warning.with_cure("use smaller images, or give a larger --atlas-size"));
        }
        for (index, cuts, inflation) in self.segments {
            cuts.into_iter().for_each(|[cut, wall]| paint_cut(&mut self.cubes[index], cut, wall));
            self.cubes[index].size *= inflation;
        }
        for index in self.flat {
            let faces = &mut self.cubes[index].faces;
            faces[Side::NegZ as usize] =
                faces[Side::PosZ as usize].map(|Face { uv: [a, b, c, d] }| Face { uv: [d, c, b, a] });
        }
        let count = self.cubes.len();
        self.cubes.retain(|cube| cube.center.length() + cube.size.length() <= MAX_MAGNITUDE);
        if self.cubes.len() < count {
            let warning = Diagnostic::new(format!("boxes beyond {MAX_MAGNITUDE:e} m are left out")).with_code("limit");
            warnings.push(warning.with_cure("apply the scales of the objects, and export again"));
        }
        Model::new(self.cubes, texture)
    }
}
