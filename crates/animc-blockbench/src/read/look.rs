//! Cubes, meshes and textures together, as a model or as a scene to make one from.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::atlas::{pack_shelves, size_of};
use animc_core::limits::MAX_CUBES;
use animc_core::{Diagnostic, Model, Side, Texture};
use animc_files::image::encode_png;
use animc_transform::mesh::{Image, Material, Mesh, Primitive, Scene, Wrap};
use glam::{DAffine3, DVec2};

use super::cubes::Cuboid;
use super::dialect::Dialect;
use super::fields::{Fields, Result, over_limit};
use super::meshes::{self, Context, Weights};
use super::outliner::Outliner;
use super::textures::Textures;

pub(super) struct Look<'a> {
    textures: Textures<'a>,
    cuboids: Vec<Cuboid>,
    /// The material of each primitive is its page.
    meshes: Vec<Mesh>,
}

impl<'a> Look<'a> {
    /// Decodes no image yet. `rest_world` is that of each joint.
    pub fn read(root: Fields<'a>, dialect: Dialect, outliner: &Outliner<'a>, rest_world: &[DAffine3]) -> Result<Self> {
        if let Some(extra) = outliner.elements.get(MAX_CUBES) {
            return Err(over_limit(extra.fields.0, MAX_CUBES, "cubes and meshes"));
        }
        let textures = Textures::read(root, dialect)?;
        let context = Context { outliner, textures: &textures, weights: &Weights::read(outliner)?, rest_world };
        let (mut cuboids, mut meshes) = (Vec::new(), Vec::new());
        for element in &outliner.elements {
            if element.is_mesh {
                meshes.push(meshes::read(element, &context)?);
            } else {
                cuboids.push(Cuboid::read(element, dialect, &textures)?);
            }
        }
        cuboids.retain(|cuboid| cuboid.pages().next().is_some());
        meshes.retain(|mesh| !mesh.primitives.is_empty());
        Ok(Self { textures, cuboids, meshes })
    }

    /// Each element's joint, and how far from that the element reaches, in px.
    pub fn reaches(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        let of_meshes = self.meshes.iter().map(|mesh| (mesh.node, meshes::reach(mesh)));
        self.cuboids.iter().map(|cuboid| (cuboid.joint, cuboid.reach())).chain(of_meshes)
    }

    /// A model if there are only cubes, and else a scene. With `one_texture`, all faces lie on one grey image.
    pub fn build(
        self,
        one_texture: bool,
        warnings: &mut Vec<Diagnostic>,
    ) -> animc_core::Result<(Option<Model>, Scene)> {
        let of_meshes = self.meshes.iter().flat_map(|mesh| &mesh.primitives).filter_map(|primitive| primitive.material);
        let used: BTreeSet<usize> = self.cuboids.iter().flat_map(Cuboid::pages).chain(of_meshes).collect();
        let used = Vec::from_iter(used);
        let Some(&first) = used.first() else { return Ok((None, Scene::default())) };
        let images = if one_texture {
            vec![self.textures.pages[first].grey()]
        } else {
            self.textures.images(&used, warnings)?
        };
        let image_of: BTreeMap<usize, usize> =
            used.iter().enumerate().map(|(index, &page)| (page, index.min(images.len() - 1))).collect();
        if self.meshes.is_empty() {
            return Ok((Some(self.model(images, &image_of)?), Scene::default()));
        }
        let mut scene = Scene::default();
        for (index, (image, &page)) in images.iter().zip(&used).enumerate() {
            let page = &self.textures.pages[page];
            let wrap = if page.repeats() { Wrap::Repeat } else { Wrap::Clamp };
            scene.images.push(Image { name: page.name().to_owned(), bytes: encode_png(image)? });
            scene.materials.push(Material { image: Some(index), wrap: [wrap; 2], ..Material::default() });
        }
        // A model is made from all meshes at once, and that step keeps each box exact.
        scene.meshes = self.cuboids.iter().map(box_mesh).chain(self.meshes).collect();
        for primitive in scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
            primitive.material = primitive.material.map(|page| image_of[&page]);
        }
        Ok((None, scene))
    }

    fn model(&self, mut images: Vec<Texture>, image_of: &BTreeMap<usize, usize>) -> animc_core::Result<Model> {
        let is_shared = images.len() > 1;
        let (atlas, places) = if is_shared {
            pack_shelves(images)?
        } else {
            let place = (DVec2::ZERO, size_of(&images[0]));
            (images.remove(0), vec![place])
        };
        let to_texels = |page: usize, uv: DVec2| {
            let (corner, size) = places[image_of[&page]];
            // Beyond its own image, a face would show a neighbour's.
            Some(corner + size * if is_shared { uv.clamp(DVec2::ZERO, DVec2::ONE) } else { uv })
        };
        Ok(Model::new(self.cuboids.iter().map(|cuboid| cuboid.to_box(to_texels)).collect(), atlas))
    }
}

fn box_mesh(cuboid: &Cuboid) -> Mesh {
    let mut mesh = Mesh { node: cuboid.joint, ..Mesh::default() };
    for page in cuboid.pages().collect::<BTreeSet<usize>>() {
        let cube = cuboid.to_box(|own, uv| (own == page).then_some(uv));
        let corners = cube.corners();
        let mut primitive = Primitive { material: Some(page), ..Primitive::default() };
        for (side, face) in Side::ALL.into_iter().zip(cube.faces) {
            let positions = side.corners().map(|corner| corners[corner].as_vec3());
            let has_area = positions[0] != positions[1] && positions[1] != positions[2];
            let Some(face) = face.filter(|_| has_area) else { continue };
            let first = primitive.positions.len() as u32;
            primitive.positions.extend(positions);
            primitive.uvs.extend(face.uv.map(|uv| uv.as_vec2()));
            primitive.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
        mesh.primitives.push(primitive);
    }
    mesh
}
