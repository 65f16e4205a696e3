//! The boxes that displays draw: blocks in their plain colours, and the elements of item models.

use animc_core::{Cube, Diagnostic, Face, PIXELS_PER_METRE, Result, Texture};
use animc_files::image::decode_image;
use animc_files::json::Json;
use animc_files::warning_listing;
use glam::{DQuat, DVec2, DVec3, EulerRot};
use serde_json::Value;

use super::commands::Passenger;
use super::files::{ITEM, Kind, MODEL, PackFiles, TEXTURE};
use crate::blocks::colour_of_block;
use crate::elements::FACE_NAMES;
use crate::instance::Look;

/// For a block whose colour is not known.
const GREY: [u8; 3] = [150; 3];

/// The boxes of each display, in the space that its transformation acts on, and their texture.
pub fn read(
    passengers: &[Passenger],
    resources: &PackFiles,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Vec<Vec<Cube>>, Texture)> {
    let mut models = Vec::new();
    let mut missing = Vec::new();
    for passenger in passengers {
        let mut model = Value::Null;
        if let Look::Item(id) = &passenger.look {
            let definition = json(resources, ITEM, id)?;
            model = json(resources, MODEL, definition["model"]["model"].as_str().unwrap_or(id))?;
            missing.extend(model.is_null().then(|| id.clone()));
        }
        models.push(model);
    }
    let mut texture = Texture::plain(1, 1, [255; 4]);
    if let Some(id) = models.iter().find_map(|model| model["textures"]["atlas"].as_str()) {
        match resources.bytes(TEXTURE, id)? {
            Some((path, bytes)) => texture = decode_image("", &bytes).map_err(|error| error.in_file(path))?,
            None => missing.push(id.to_owned()),
        }
    }
    let warning = warning_listing(missing, "these item models or textures were not found");
    warnings.extend(warning.map(|warning| warning.with_cure("give the folder of their resource pack with --base")));

    let size = DVec2::new(texture.width.into(), texture.height.into());
    let mut colours = Vec::new();
    let mut shapes = Vec::new();
    for (passenger, model) in passengers.iter().zip(&models) {
        shapes.push(match &passenger.look {
            Look::Block(id) => vec![block(colour_of_block(id).unwrap_or(GREY), &mut colours, &mut texture)],
            Look::Item(_) => {
                model["elements"].as_array().into_iter().flatten().filter_map(|it| element(it, size)).collect()
            }
        });
    }
    Ok((shapes, texture))
}

/// Null where there is no such file.
fn json(resources: &PackFiles, kind: Kind, id: &str) -> Result<Value> {
    let Some((path, text)) = resources.text(kind, id)? else { return Ok(Value::Null) };
    Ok(Json::parse(&text).map_err(|problem| problem.to_diagnostic(&text).in_file(path))?.to_value())
}

/// The unit cube. Each new colour is a row below the texture, and `colours` holds those rows.
fn block(colour: [u8; 3], colours: &mut Vec<([u8; 3], u32)>, texture: &mut Texture) -> Cube {
    let row = colours.iter().find(|known| known.0 == colour).map_or(texture.height, |known| known.1);
    if row == texture.height {
        colours.push((colour, row));
        texture.height += 1;
        texture.rgba.extend([colour[0], colour[1], colour[2], 255].repeat(texture.width as usize));
    }
    let mut cube = Cube::new(0, DVec3::splat(0.5), DVec3::ONE);
    cube.faces = [Some(Face::upright(DVec2::new(0.0, row.into()), DVec2::ONE)); 6];
    cube
}

fn element(element: &Value, texture_size: DVec2) -> Option<Cube> {
    let point = |value: &Value| {
        let pixels = DVec3::from_array(serde_json::from_value(value.clone()).ok()?);
        Some(pixels / PIXELS_PER_METRE - 0.5)
    };
    let (from, to, turn) = (point(&element["from"])?, point(&element["to"])?, &element["rotation"]);
    let angle =
        |axis: &str| turn[if turn["axis"] == axis { "angle" } else { axis }].as_f64().unwrap_or(0.0).to_radians();
    let rotation = DQuat::from_euler(EulerRot::ZYX, angle("z"), angle("y"), angle("x"));
    let origin = point(&turn["origin"]).unwrap_or_default();
    // The game turns every item by half about Y.
    let half_turn = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    let mut cube = Cube::new(0, half_turn * (origin + rotation * (from.midpoint(to) - origin)), (to - from).abs());
    cube.rotation = half_turn * rotation;
    cube.faces = FACE_NAMES.map(|name| {
        let face = &element["faces"][name];
        let [u1, v1, u2, v2]: [f64; 4] = serde_json::from_value(face["uv"].clone()).ok()?;
        let mut uv = [[u1, v1], [u1, v2], [u2, v2], [u2, v1]].map(|at| DVec2::from_array(at) / 16.0 * texture_size);
        uv.rotate_left((face["rotation"].as_u64().unwrap_or(0) / 90 % 4) as usize);
        Some(Face { uv })
    });
    Some(cube)
}
