//! Boxes as the elements of an item model.

use animc_core::{Cube, Face, PIXELS_PER_METRE, Side};
use animc_files::json;
use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, EulerRot};
use serde_json::{Map, Value, json};

use super::game::Turns;

/// In the order of [`Side::ALL`]. The game orders the corners of each as [`Side::corners`] does.
pub const FACE_NAMES: [&str; 6] = ["east", "west", "up", "down", "south", "north"];
/// How far from an allowed direction an axis may point and still count as along it, in radians.
const ALIGNED: f64 = 1e-5;
const DECIMALS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Turn {
    None,
    /// An axis and degrees.
    About(usize, f64),
    /// Degrees about X, then Y, then Z.
    Euler(DVec3),
}

/// A box in an item's space, in blocks from its origin.
#[derive(Clone, Debug)]
pub struct Element {
    center: DVec3,
    size: DVec3,
    turn: Turn,
    faces: [Option<Face>; 6],
}

impl Element {
    /// `cube` as `space` places it, unless that shears it or turns it in a way that `turns` rules out.
    pub fn fit(cube: &Cube, space: &DAffine3, turns: Turns) -> Option<Self> {
        let edges = DVec3::AXES.map(|axis| space.transform_vector3(cube.rotation * axis));
        let directions = edges.map(DVec3::normalize);
        if !(0..3).all(|axis| directions[axis].dot(directions[(axis + 1) % 3]).abs() < ALIGNED) {
            return None;
        }
        let Relabelling { axes, flips, rotation } = Relabelling::least_turned(directions)?;
        let source_corner = |corner: usize| (0..3).map(|axis| ((corner ^ flips) >> axis & 1) << axes[axis]).sum();
        let faces = Side::ALL.map(|side| {
            let corners: [usize; 4] = side.corners().map(source_corner);
            let source =
                Side::ALL.into_iter().find(|side| corners.iter().all(|corner| side.corners().contains(corner)))?;
            let mut face = cube.faces[source as usize]?;
            let mut by_corner = [DVec2::ZERO; 8];
            source.corners().into_iter().zip(face.uv).for_each(|(corner, uv)| by_corner[corner] = uv);
            face.uv = corners.map(|corner| by_corner[corner]);
            Some(face)
        });
        let size = DVec3::from_array(axes.map(|axis| edges[axis].length() * cube.size[axis]));
        let turn = Turn::of(DQuat::from_mat3(&rotation).normalize(), turns)?;
        Some(Self { center: space.transform_point3(cube.center), size, turn, faces })
    }

    /// The largest coordinate of the box before it is turned, which is what the game bounds.
    pub fn reach(&self) -> f64 {
        (self.center.abs() + self.size / 2.0).max_element()
    }

    pub fn scale(&mut self, factor: f64) {
        self.center *= factor;
        self.size *= factor;
    }

    /// `texture_size` is in texels.
    pub fn to_json(&self, texture_size: DVec2) -> Value {
        let number = |value: f64| json::number(value, DECIMALS);
        let pixels = |point: DVec3| (point * PIXELS_PER_METRE + 8.0).to_array().map(number);
        let mut element =
            json!({"from": pixels(self.center - self.size / 2.0), "to": pixels(self.center + self.size / 2.0)});
        let origin = pixels(self.center);
        match self.turn {
            Turn::None => {}
            Turn::About(axis, angle) => {
                let axis = ["x", "y", "z"][axis];
                element["rotation"] = json!({"origin": origin, "axis": axis, "angle": number(angle)});
            }
            Turn::Euler(angles) => {
                let [x, y, z] = angles.to_array().map(number);
                element["rotation"] = json!({"origin": origin, "x": x, "y": y, "z": z});
            }
        }
        let faces = FACE_NAMES.iter().zip(&self.faces).filter_map(|(name, face)| {
            // Whatever the texture's size, it spans 0 to 16. Swapped ends flip it, so one quarter turn is enough.
            let uv =
                face.as_ref()?.uv.map(|texel| (texel * 16.0 / texture_size).clamp(DVec2::ZERO, DVec2::splat(16.0)));
            let (down, across) = ((uv[1] - uv[0]).abs(), (uv[3] - uv[0]).abs());
            let turned = down.x + across.y > down.y + across.x;
            let (from, to) = if turned { (uv[3], uv[1]) } else { (uv[0], uv[2]) };
            let rectangle = [from.x, from.y, to.x, to.y].map(number);
            let mut face = json!({"uv": rectangle, "texture": "#atlas"});
            if turned {
                face["rotation"] = json!(90);
            }
            Some(((*name).to_owned(), face))
        });
        element["faces"] = Value::Object(faces.collect::<Map<_, _>>());
        element
    }
}

/// One of the ways to call a box's own edges X, Y and Z.
struct Relabelling {
    /// The box's axis that each of the element's lies along.
    axes: [usize; 3],
    /// A bit for each of the element's axes that points against it.
    flips: usize,
    rotation: DMat3,
}

impl Relabelling {
    /// The one that needs the smallest rotation. That is at most 63 degrees, and so far from gimbal lock.
    fn least_turned(directions: [DVec3; 3]) -> Option<Self> {
        let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let all = orders.into_iter().flat_map(|axes| {
            (0..8).map(move |flips| {
                let [x, y, z] = [0, 1, 2].map(|axis| directions[axes[axis]] * [1.0, -1.0][flips >> axis & 1]);
                Self { axes, flips, rotation: DMat3::from_cols(x, y, z) }
            })
        });
        let trace = |way: &Self| way.rotation.x_axis.x + way.rotation.y_axis.y + way.rotation.z_axis.z;
        all.filter(|way| way.rotation.determinant() > 0.0).max_by(|a, b| trace(a).total_cmp(&trace(b)))
    }
}

impl Turn {
    fn of(rotation: DQuat, turns: Turns) -> Option<Self> {
        let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
        let angles = DVec3::new(x, y, z).map(f64::to_degrees);
        let slack = ALIGNED.to_degrees();
        let turned: Vec<usize> = (0..3).filter(|&axis| angles[axis].abs() > slack).collect();
        match (turns, &turned[..]) {
            (_, []) => Some(Self::None),
            (Turns::Free, _) => Some(Self::Euler(angles)),
            (Turns::OneAxis, &[axis]) => Some(Self::About(axis, angles[axis].clamp(-45.0, 45.0))),
            (Turns::Stepped, &[axis]) => {
                let step = (angles[axis] / 22.5).round() * 22.5;
                ((angles[axis] - step).abs() <= slack).then_some(Self::About(axis, step))
            }
            _ => None,
        }
    }
}
