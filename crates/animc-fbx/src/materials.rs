//! Base colours and their images.

use std::collections::BTreeMap;

use animc_core::{Diagnostic, Result};
use animc_files::MAX_INPUT_BYTES;
use animc_reader::LinkedFiles;
use animc_transform::mesh::{Image, Material, Wrap};
use glam::{DVec4, Vec4};

/// The scene's materials in its order, and the images that they show.
#[derive(Default)]
pub(crate) struct Looks {
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
}

/// The texture that gives a material its colour; of a layered one, the bottom layer.
pub(crate) fn base_texture(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    let texture = material.pbr.base_color.texture.as_ref().or(material.fbx.diffuse_color.texture.as_ref())?;
    texture.file_textures.first().map(AsRef::as_ref)
}

pub(crate) fn read(scene: &ufbx::Scene, stem: &str, files: &LinkedFiles, warnings: &mut Vec<Diagnostic>) -> Looks {
    let mut looks = Looks::default();
    let mut loaded: BTreeMap<(u32, u32), Option<usize>> = BTreeMap::new();
    let mut allowance = MAX_INPUT_BYTES as usize;
    // Its textures are cut out by their alpha, which it does not say.
    let is_from_blockbench = scene.metadata.creator.contains("Blockbench");
    for given in &scene.materials {
        let base = [&given.pbr.base_color, &given.fbx.diffuse_color].into_iter().find(|map| map.has_value);
        let colour = base.map(|map| DVec4::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z, 1.0).as_vec4());
        let colour = colour.filter(|colour| colour.is_finite()).unwrap_or(Vec4::ONE).clamp(Vec4::ZERO, Vec4::ONE);
        let alpha_maps = [&given.pbr.opacity, &given.fbx.transparency_color, &given.fbx.transparency_factor];
        let opaque = !is_from_blockbench && alpha_maps.iter().all(|map| map.texture.is_none());
        let mut material = Material { colour, opaque, ..Material::default() };
        if let Some(texture) = base_texture(given) {
            let key = (texture.file_index, if texture.has_file { 0 } else { texture.element.typed_id });
            material.image = *loaded.entry(key).or_insert_with(|| {
                let image = load(scene, texture, stem, files, allowance);
                let image = image.map_err(|error| warnings.push(error.about("a texture is left out"))).ok()?;
                allowance = allowance.saturating_sub(image.bytes.len());
                looks.images.push(image);
                Some(looks.images.len() - 1)
            });
            material.wrap = [texture.wrap_u, texture.wrap_v].map(wrap);
        }
        // In FBX a texture takes the place of the colour.
        if material.image.is_some() {
            material.colour = Vec4::ONE;
        }
        looks.materials.push(material);
    }
    looks
}

fn wrap(mode: ufbx::WrapMode) -> Wrap {
    if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }
}

/// The embedded image, or else the file. Its path is mostly one of the artist's disk, so its name is also looked for
/// in the places where downloads keep their textures.
fn load(scene: &ufbx::Scene, texture: &ufbx::Texture, stem: &str, files: &LinkedFiles, limit: usize) -> Result<Image> {
    let paths = [&*texture.relative_filename, &*texture.absolute_filename];
    let path = paths.into_iter().find(|path| !path.is_empty()).unwrap_or_default();
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    // Of several textures that show one image, only the first holds it.
    let shared = scene.texture_files.get(texture.file_index as usize).filter(|_| texture.has_file);
    let embedded = [Some(&texture.content), shared.map(|file| &file.content)];
    if let Some(bytes) = embedded.into_iter().flatten().find(|bytes| !bytes.is_empty() && bytes.len() <= limit) {
        return Ok(Image { name, bytes: bytes.to_vec() });
    }
    let folders = ["", &format!("{stem}.fbm/"), "textures/", "Textures/", "../textures/", "../Textures/"];
    let refusal = match files.read(path, limit) {
        Ok(Some(bytes)) => return Ok(Image { name, bytes }),
        missed => missed.err(),
    };
    // A download often has a PNG in place of the artist's PSD or TGA.
    let as_png = format!("{}.png", name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem));
    for name in [&name, &as_png] {
        if let Some(bytes) = folders.iter().find_map(|folder| files.read(&format!("{folder}{name}"), limit).ok()?) {
            return Ok(Image { name: name.clone(), bytes });
        }
    }
    let missing = Diagnostic::new(format!("the file {name:?} is missing")).with_code("uri");
    Err(refusal.unwrap_or_else(|| missing.with_cure("put it beside this file, or give it with --texture")))
}
