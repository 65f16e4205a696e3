//! Base colours and their images.

use animc_core::{Diagnostic, Result};
use animc_files::MAX_INPUT_BYTES;
use animc_transform::mesh::{self, Wrap};
use glam::{Affine2, Vec2, Vec4};
use gltf::json::texture::{CLAMP_TO_EDGE, MIRRORED_REPEAT};
use serde::Deserialize;

use super::document::{Uri, Whole};
use super::{Source, fault, lookup, over_limit};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Material {
    pbr_metallic_roughness: BaseColour,
    alpha_mode: Option<String>,
    alpha_cutoff: Option<f32>,
    double_sided: bool,
    extensions: MaterialExtensions,
}

#[derive(Default, Deserialize)]
struct MaterialExtensions {
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    glossy: Option<BaseColour>,
}

#[derive(Default, Deserialize)]
struct BaseColour {
    #[serde(rename = "baseColorFactor", alias = "diffuseFactor")]
    factor: Option<[f32; 4]>,
    #[serde(rename = "baseColorTexture", alias = "diffuseTexture")]
    texture: Option<TextureUse>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureUse {
    index: Whole,
    #[serde(default)]
    tex_coord: Whole,
    #[serde(default)]
    extensions: TextureUseExtensions,
}

#[derive(Default, Deserialize)]
struct TextureUseExtensions {
    #[serde(rename = "KHR_texture_transform", default)]
    transform: TextureTransform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<Whole>,
}

#[derive(Deserialize)]
struct Texture {
    source: Option<Whole>,
    sampler: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sampler {
    wrap_s: Option<Whole>,
    wrap_t: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Image<'a> {
    name: Option<String>,
    #[serde(borrow)]
    uri: Option<Uri<'a>>,
    buffer_view: Option<Whole>,
}

/// Which of a mesh's UVs a material takes, and how it moves them.
#[derive(Clone, Copy)]
pub(super) struct Mapping {
    pub set: u32,
    pub transform: Affine2,
}

/// The document's materials, and the images that they show.
#[derive(Default)]
pub(super) struct Looks {
    pub materials: Vec<mesh::Material>,
    /// For each material, if it has an image.
    pub mappings: Vec<Option<Mapping>>,
    pub images: Vec<mesh::Image>,
}

pub(super) fn read(source: &Source, warnings: &mut Vec<Diagnostic>) -> Looks {
    let (json, document) = (source.json, source.document);
    let materials: Vec<Material> = json.list(document.materials, "materials", warnings);
    let textures: Vec<Texture> = json.list(document.textures, "textures", warnings);
    let samplers: Vec<Sampler> = json.list(document.samplers, "texture samplers", warnings);
    let images: Vec<Image> = json.list(document.images, "images", warnings);
    let mut looks = Looks::default();
    let mut image_bytes = 0;
    let mut loaded: Vec<Option<usize>> = vec![None; images.len()];
    for (index, given) in materials.into_iter().enumerate() {
        let base = given.extensions.glossy.unwrap_or(given.pbr_metallic_roughness);
        let mut material = mesh::Material {
            colour: base.factor.map_or(Vec4::ONE, Vec4::from_array),
            opaque: !matches!(given.alpha_mode.as_deref(), Some("MASK" | "BLEND")),
            cutoff: (given.alpha_mode.as_deref() == Some("MASK")).then(|| given.alpha_cutoff.unwrap_or(0.5)),
            double_sided: given.double_sided,
            ..mesh::Material::default()
        };
        let mut attach = |used: &TextureUse| -> Result<Mapping> {
            let texture = lookup(&textures, used.index, "texture", || format!("/materials/{index}"))?;
            let pointer = || format!("/textures/{}", used.index.0);
            let image = texture.source.ok_or_else(|| {
                fault("unsupported", pointer(), "it has no PNG or JPEG image").with_cure("export with PNG images")
            })?;
            let given = lookup(&images, image, "image", pointer)?;
            if loaded[image.get()].is_none() {
                // Views may overlap, so the images can add up to more than the file.
                if image_bytes > MAX_INPUT_BYTES as usize {
                    return Err(over_limit(pointer(), image_bytes, MAX_INPUT_BYTES as usize, "bytes of images"));
                }
                looks.images.push(load(source, given, image)?);
                image_bytes += looks.images.last().map_or(0, |image| image.bytes.len());
                loaded[image.get()] = Some(looks.images.len() - 1);
            }
            material.image = loaded[image.get()];
            if let Some(sampler) = texture.sampler.and_then(|sampler| samplers.get(sampler.get())) {
                material.wrap = [sampler.wrap_s, sampler.wrap_t].map(wrap);
            }
            Ok(mapping(used))
        };
        let mapping = base
            .texture
            .and_then(|used| attach(&used).map_err(|error| warnings.push(error.about("a texture is left out"))).ok());
        looks.mappings.push(mapping);
        looks.materials.push(material);
    }
    looks
}

fn wrap(mode: Option<Whole>) -> Wrap {
    match mode {
        Some(Whole(CLAMP_TO_EDGE)) => Wrap::Clamp,
        Some(Whole(MIRRORED_REPEAT)) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}

fn mapping(used: &TextureUse) -> Mapping {
    let given = &used.extensions.transform;
    let scale = given.scale.map_or(Vec2::ONE, Vec2::from_array);
    // V points down, so glTF's counter-clockwise turn is glam's clockwise one.
    let transform = Affine2::from_scale_angle_translation(scale, -given.rotation, Vec2::from_array(given.offset));
    Mapping { set: given.tex_coord.unwrap_or(used.tex_coord).0, transform }
}

fn load(source: &Source, image: &Image, index: Whole) -> Result<mesh::Image> {
    let pointer = || format!("/images/{}", index.0);
    let bytes = match (&image.uri, image.buffer_view) {
        (_, Some(view)) => source.buffers.view(view, pointer)?.0.to_vec(),
        (Some(uri), _) => source.buffers.file(&uri.0).map_err(|error| error.at_pointer(pointer()))?,
        _ => return Err(fault("structure", pointer(), "the image has no URI and no buffer view")),
    };
    let name = image.name.clone().unwrap_or_else(|| format!("#{}", index.0));
    Ok(mesh::Image { name, bytes })
}
