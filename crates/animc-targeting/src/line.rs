//! `line`: a bone's cubes stretch between two points.

use animc_bedrock::files::{Bone, ChannelKind, FACE_NAMES};
use animc_bedrock::space::model_to_file;
use animc_core::{Diagnostic, Result};
use animc_files::json::vector;
use glam::DVec3;
use serde_json::{Value, json};

use super::aim::Gimbal;
use super::builder::ScriptBuilder;
use super::formula::{Direction, Point};
use super::term::{Term, Triple};

/// In pixels, the length of a bone that is added, and of one that has no cubes.
const DEFAULT_LENGTH: f64 = 16.0;

/// The middles of the two ends of a bone's cubes, from its pivot.
pub(super) struct LineShape {
    pub ends: [DVec3; 2],
    axis: usize,
}

impl LineShape {
    /// Without a `direction`, it runs along the longest side, away from the pivot.
    pub fn of(bone: &Bone, direction: Option<Direction>, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let corners = bone.cubes.iter().flat_map(|cube| bone.cube_corners(cube)).map(model_to_file);
        let bounds = corners.map(|corner| (corner, corner)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = bounds.unwrap_or_else(|| {
            let message = format!("bone {} has no cubes, so it counts as {DEFAULT_LENGTH} px long", bone.name);
            warnings.push(Diagnostic::new(message).with_cure("name the bone that holds the cube, or a new one"));
            let end = direction.unwrap_or(Direction::FRONT).vector() * DEFAULT_LENGTH;
            (end.min(DVec3::ZERO), end.max(DVec3::ZERO))
        });
        let (size, middle) = (high - low, (low + high) / 2.0);
        let leaning = direction.map_or(size + DVec3::Z * 1e-6, |direction| direction.vector().abs());
        let axis = leaning.max_position();
        if direction.is_some() && leaning[axis] < 1.0 {
            return Err(Diagnostic::new("a bone can stretch only along one of its own axes")
                .with_cure("give --axis as one of +x, -x, +y, -y, +z and -z"));
        }
        if size[axis] < 1e-3 {
            return Err(Diagnostic::new(format!("the cubes of bone {} have no length to stretch", bone.name))
                .with_cure("choose another --axis, or name a new bone"));
        }
        let outward = middle[axis] + [1e-6, 1e-6, -1e-6][axis];
        let sign = direction.map_or(outward, |direction| direction.vector()[axis]).signum();
        let half = DVec3::AXES[axis] * (sign * size[axis] / 2.0);
        Ok(Self { ends: [middle - half, middle + half], axis })
    }
}

/// A root bone with one thin cube, which takes its colour from the texel at `uv`. Format 1.8 has only box UV, so there
/// the cube is short, and unfolds to [`box_uv_size`].
pub(super) fn new_bone(name: &str, thickness: f64, uv: [u32; 2], is_legacy: bool) -> Value {
    let faces = FACE_NAMES.map(|face| (face.to_owned(), json!({ "uv": uv, "uv_size": [1, 1] })));
    let size = DVec3::new(thickness, thickness, if is_legacy { 1.0 } else { DEFAULT_LENGTH });
    let origin = size * DVec3::new(-0.5, -0.5, -1.0);
    let uv = if is_legacy { json!(uv) } else { Value::from_iter(faces) };
    json!({ "name": name, "pivot": [0, 0, 0], "cubes": [{ "origin": vector(origin, 5), "size": vector(size, 5), "uv": uv }] })
}

pub(super) fn box_uv_size(thickness: f64) -> [u32; 2] {
    let side = thickness.ceil().min(1024.0) as u32;
    [2 * side + 2, side + 1]
}

pub(super) fn stretch(builder: &mut ScriptBuilder, joint: usize, shape: &LineShape, ends: [&Point; 2]) -> Result<()> {
    let mut seen = |label, point| -> Result<Triple> {
        let point = builder.smooth_point(label, point);
        let seen = builder.beside_rest_pivot(joint, &point)?;
        Ok(builder.code.bind_triple(label, &seen))
    };
    let (start, end) = (seen("from", ends[0])?, seen("to", ends[1])?);
    let span = builder.code.bind_triple("span", &end.minus(&start));
    let (direction, rest_length) = (shape.ends[1] - shape.ends[0]).normalize_and_length();
    let gimbal = Gimbal::new(builder, joint, direction, false);
    let [yaw, pitch] = gimbal.towards(&mut builder.code, &span);
    let aim = [builder.code.bind("yaw", yaw), builder.code.bind("pitch", pitch)];
    // The weight thins the line away. Fading back to the rest pose would leave a stick at the entity's feet.
    let length = builder.code.bind("length", span.dot(&span).sqrt());
    let scale =
        Triple::from_fn(|axis| if axis == shape.axis { &length * rest_length.recip() } else { builder.weight.clone() });

    let pivot_to_start = builder.code.rotate(&gimbal.rotations(&aim), &scale.times(&shape.ends[0].into()));
    let whole = Term::from(1.0);
    builder.replace(joint, ChannelKind::Position, &start.minus(&pivot_to_start), &whole)?;
    let ignored = builder.ignored_rotation(joint)?;
    let angles = if ignored.is_empty() {
        gimbal.angles(&mut builder.code, &aim)
    } else {
        builder.code.angles(&[&ignored[..], &gimbal.rotations(&aim)].concat(), builder.rest_angles(joint))
    };
    builder.write_angles(joint, &angles, &whole)?;
    builder.replace(joint, ChannelKind::Scale, &scale, &whole)
}
