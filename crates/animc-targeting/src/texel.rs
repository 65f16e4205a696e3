//! Finds an opaque place of an entity's textures, for the cube of a line.

use animc_bedrock::files::{Entity, Geometry, ShortName};
use animc_bedrock::pack::{Found, Library};
use animc_core::{Diagnostic, Result, Texture};
use animc_files::image::decode_image;
use glam::UVec2;

/// The most UV units along a side that are searched, and the most textures that are read.
const MAX_SIDE: u32 = 1024;
const MAX_TEXTURES: usize = 32;

/// The top left of a rectangle of `size` UV units that is opaque in the geometry's texture, and in as many of the
/// entity's other textures as can be. One with an opaque margin is preferred, since sampling strays at the edges.
///
/// # Errors
/// With the reason, if there is none.
pub(super) fn opaque_uv(
    library: &Library,
    entity: Found<Entity>,
    geometry: &Geometry,
    size: [u32; 2],
) -> Result<[u32; 2]> {
    let short = entity.geometries.iter().find(|entry| entry.target.eq_ignore_ascii_case(&geometry.identifier));
    let own =
        short.and_then(|entry| ShortName::find(&entity.textures, &entry.name)).or(ShortName::main(&entity.textures));
    let own = own.ok_or_else(|| Diagnostic::new("the entity has no texture"))?;
    let load = |entry: &ShortName| {
        let missing = || Diagnostic::new(format!("the texture {} is not in the pack", entry.target));
        let (pack, name) = library.image(&entry.target, entity.source).ok_or_else(missing)?;
        decode_image(name, &pack.read(name)?)
    };
    let texture = load(own)?;
    let stated =
        |axis: usize, own: u32| geometry.texture_size[axis].filter(|&side| side >= 1.0).map_or(own, |side| side as u32);
    let (units, size) = (UVec2::new(stated(0, texture.width), stated(1, texture.height)), UVec2::from(size));

    let searched = units.min(UVec2::splat(MAX_SIDE));
    let corners = (0..searched.y).flat_map(|v| (0..searched.x).map(move |u| UVec2::new(u, v)));
    let mut found: Vec<UVec2> = corners.filter(|&corner| is_opaque(&texture, units, corner, corner + size)).collect();
    let mut prefer = |test: &dyn Fn(UVec2) -> bool| {
        if found.iter().any(|&corner| test(corner)) {
            found.retain(|&corner| test(corner));
        }
    };
    for other in entity.textures.iter().take(MAX_TEXTURES).filter_map(|entry| load(entry).ok()) {
        prefer(&|corner| is_opaque(&other, units, corner, corner + size));
    }
    prefer(&|corner| corner.min_element() > 0 && is_opaque(&texture, units, corner - 1, corner + size + 1));
    let none = || Diagnostic::new(format!("the texture {} has no opaque place", own.target));
    found.first().map(UVec2::to_array).ok_or_else(none)
}

/// Whether all texels are opaque from one corner to the other, which are in UV units.
fn is_opaque(texture: &Texture, units: UVec2, low: UVec2, high: UVec2) -> bool {
    let texels = UVec2::new(texture.width, texture.height).as_dvec2() / units.as_dvec2();
    let (start, end) = ((low.as_dvec2() * texels).floor().as_uvec2(), (high.as_dvec2() * texels).ceil().as_uvec2());
    high.cmple(units).all()
        && (start.y..end.y).all(|y| (start.x..end.x).all(|x| texture.texel(UVec2::new(x, y).as_dvec2())[3] == u8::MAX))
}
