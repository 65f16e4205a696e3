//! Puts an image on a source's own UVs.

use animc_core::{Diagnostic, Model, Result, Texture};
use animc_files::image::{decode_image, encode_png};
use glam::{DVec2, Vec4};

use crate::Source;
use crate::cubes::texture_size;
use crate::mesh::{Image, Material, Scene};

/// Makes every mesh that has UVs, and every cube, show this image file. Gives a warning if nothing can.
///
/// # Errors
/// If the image cannot be read.
pub fn replace(source: &mut Source, name: &str, bytes: Vec<u8>) -> Result<Option<Diagnostic>> {
    let texture = decode_image(name, &bytes)?;
    let model = source.asset.model.as_ref();
    let fitted = model.filter(|model| model.cubes.iter().any(|cube| cube.stand_in));
    if fitted.is_some_and(|model| texture_size(&model.texture) != texture_size(&texture))
        || !source.meshes.fitted.is_empty()
    {
        let refusal = Diagnostic::new("the input's cubes were fitted to a mesh, and have lost its UVs");
        return Err(refusal.with_cure("give --texture with the file that has the mesh"));
    }
    if model.is_some() {
        let mut asset = source.asset.clone().into_inner();
        asset.model.iter_mut().for_each(|model| repaint(model, texture.clone()));
        source.asset = asset.validate()?;
        return Ok(None);
    }
    let show = |old: Material| {
        // A plain colour stood in for the image, and does not tint it.
        let colour = if old.image.is_some() { old.colour } else { Vec4::ONE };
        Material { colour, opaque: false, ..old }
    };
    let is_shown = attach(&mut source.meshes, Image { name: name.to_owned(), bytes }, show);
    let warning = Diagnostic::new("no mesh has UVs, so --texture shows nowhere").with_cure("unwrap the meshes");
    Ok((!is_shown && !source.meshes.meshes.is_empty()).then_some(warning))
}

/// Replaces a model's atlas by one in the same layout, at any resolution.
pub fn repaint(model: &mut Model, texture: Texture) {
    let growth: DVec2 = texture_size(&texture) / texture_size(&model.texture);
    let faces = model.cubes.iter_mut().flat_map(|cube| cube.faces.iter_mut().flatten());
    faces.flat_map(|face| &mut face.uv).for_each(|corner| *corner *= growth);
    model.texture = texture;
}

/// Gives unwrapped meshes of one plain colour a plain image, so that boxes keep their UVs for a texture painted later.
pub fn keep_uvs(scene: &mut Scene) -> Result<()> {
    let primitives = || scene.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let colour = |material: Option<usize>| material.and_then(|it| scene.materials.get(it)).map(|it| it.colour);
    let first = primitives().next().map(|primitive| colour(primitive.material));
    let is_plain =
        primitives().all(|it| !it.uvs.is_empty() && it.colours.is_empty() && Some(colour(it.material)) == first);
    if first.is_none() || !is_plain || !scene.images.is_empty() {
        return Ok(());
    }
    let is_on_grid = |side: &u32| {
        let mut texels = primitives().flat_map(|primitive| &primitive.uvs).map(|uv| uv * *side as f32);
        texels.all(|texel| texel.abs_diff_eq(texel.round(), 0.02))
    };
    let side = [16, 32, 64, 128, 256].into_iter().find(is_on_grid).unwrap_or(64);
    attach(
        scene,
        Image { name: String::new(), bytes: encode_png(&Texture::plain(side, side, [u8::MAX; 4]))? },
        |old| old,
    );
    Ok(())
}

/// Gives the primitives that have UVs new materials with this image, and says whether there are any.
fn attach(scene: &mut Scene, image: Image, change: impl Fn(Material) -> Material) -> bool {
    let count = scene.materials.len();
    let copies = scene.materials.iter().cloned().chain([Material::default()]);
    let copies: Vec<Material> = copies.map(|old| Material { image: Some(scene.images.len()), ..change(old) }).collect();
    scene.materials.extend(copies);
    scene.images.push(image);
    let mut is_shown = false;
    for primitive in scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives).filter(|it| !it.uvs.is_empty()) {
        primitive.material = Some(count + primitive.material.unwrap_or(count));
        is_shown = true;
    }
    is_shown
}
