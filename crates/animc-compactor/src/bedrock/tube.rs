//! The values that one channel may take at each moment.
//!
//! Near the right value, the error of a point is linear in the channel's three numbers, so each point allows an
//! ellipsoid or a cylinder of them. A tube is what all points allow. It is convex, and kept four points to a vector.

use glam::{Affine3A, DVec3, Mat3A, Vec3A, Vec4};

/// The room, in tolerances, that a point keeps even if the best value leaves it over its limit.
const LEAST_ROOM: f32 = 0.015;
/// A cut aims this far inside, so that stepping onto it ends.
const AIM: f32 = 0.99;

/// A point in the bone's space and its limit in tolerances.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub point: Vec3A,
    pub limit: f32,
    /// Whether its error is only that of the pivot.
    pub righted: bool,
}

/// Maps from a point of the bone to its error, in tolerances.
#[derive(Clone, Copy, Debug)]
pub struct Sensitivity {
    /// With the channel at the source's value.
    pub error: Affine3A,
    /// What one unit of each of the channel's numbers adds.
    pub slopes: [Affine3A; 3],
}

/// Which error the middle of a tube undoes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undo {
    Nothing,
    /// That of the pivot.
    Shift,
    /// All but that of the pivot.
    Turn,
}

type Wide = [Vec4; 3];

/// The errors of four points as a function of the value, each in units of its limit.
#[derive(Clone, Copy)]
struct Quad {
    base: Wide,
    slopes: [Wide; 3],
}

impl Quad {
    #[inline]
    fn errors(&self, delta: Vec3A) -> Wide {
        let [x, y, z] = &self.slopes;
        [0, 1, 2].map(|axis| self.base[axis] + x[axis] * delta.x + y[axis] * delta.y + z[axis] * delta.z)
    }

    #[inline]
    fn scaled(self, by: Vec4) -> Self {
        let scale = |wide: Wide| wide.map(|axis| axis * by);
        Self { base: scale(self.base), slopes: self.slopes.map(scale) }
    }
}

#[inline]
fn dot(a: &Wide, b: &Wide) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline]
fn transform(map: &Affine3A, points: &Wide) -> Wide {
    let Mat3A { x_axis, y_axis, z_axis } = map.matrix3;
    [0, 1, 2].map(|i| points[0] * x_axis[i] + points[1] * y_axis[i] + points[2] * z_axis[i] + map.translation[i])
}

#[inline]
fn lane(wide: &Wide, index: usize) -> Vec3A {
    Vec3A::new(wide[0][index], wide[1][index], wide[2][index])
}

/// Four spots side by side. A lane that is not used has no weight.
#[derive(Clone, Copy, Default)]
pub struct Spots {
    points: Wide,
    weights: Vec4,
    /// 0 where a spot is righted, else 1.
    turned: Vec4,
}

impl Spots {
    pub fn new(spots: &[Spot]) -> Self {
        let mut four = Self::default();
        for (index, spot) in spots.iter().enumerate() {
            (0..3).for_each(|axis| four.points[axis][index] = spot.point[axis]);
            four.weights[index] = spot.limit.recip();
            four.turned[index] = f32::from(u8::from(!spot.righted));
        }
        four
    }
}

/// A half-space of values, `normal . value <= bound`, that holds the tube at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub normal: DVec3,
    pub bound: f64,
    /// The change of value that raises `normal . value` by 1 and disturbs all points least.
    pub step: DVec3,
}

struct Section {
    /// A value that is inside.
    anchor: DVec3,
    /// One over the square of how far a value may be from the anchor.
    leash: f32,
    /// The inverse of the metric in which all points together measure a change of value.
    softness: Mat3A,
}

pub struct Tube {
    /// Rising.
    pub clocks: Vec<f64>,
    /// The source's value at each moment.
    pub source: Vec<DVec3>,
    sections: Vec<Section>,
    quads: Vec<Quad>,
    /// Quads in a section.
    width: usize,
}

impl Tube {
    pub fn new(moments: usize, width: usize) -> Self {
        Self {
            clocks: Vec::with_capacity(moments),
            source: Vec::with_capacity(moments),
            sections: Vec::with_capacity(moments),
            quads: Vec::with_capacity(moments * width),
            width,
        }
    }

    /// Adds the next moment. No value may be farther than `leash` from the tube's middle.
    pub fn push(&mut self, clock: f64, value: DVec3, map: &Sensitivity, spots: &[Spots], undo: Undo, leash: f32) {
        let start = self.quads.len();
        let (mut metric, mut pull) = ([Vec4::ZERO; 6], [Vec4::ZERO; 3]);
        for four in spots {
            let base = transform(&map.error, &four.points.map(|axis| axis * four.turned));
            let slopes = [0, 1, 2].map(|number| transform(&map.slopes[number], &four.points));
            let quad = Quad { base, slopes }.scaled(four.weights);
            for (sum, (a, b)) in metric.iter_mut().zip([(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]) {
                *sum += dot(&quad.slopes[a], &quad.slopes[b]);
            }
            let pivot = [0, 1, 2].map(|axis| four.weights * map.error.translation[axis]);
            let wrong = if undo == Undo::Shift { pivot } else { [0, 1, 2].map(|axis| quad.base[axis] - pivot[axis]) };
            pull = [0, 1, 2].map(|number| pull[number] + dot(&quad.slopes[number], &wrong));
            self.quads.push(quad);
        }
        let [xx, xy, xz, yy, yz, zz] = metric.map(Vec4::element_sum);
        let leash = (leash * leash).recip();
        // Normalised, so that the determinant stays in range whatever the units.
        let size = (xx + yy + zz + leash).max(1e-20);
        let damping = Mat3A::IDENTITY * (0.1 * leash / size + 1e-4);
        let softness = (Mat3A::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]) / size + damping).inverse();
        let shift = match undo {
            Undo::Nothing => Vec3A::ZERO,
            _ => softness * Vec3A::from_array(pull.map(Vec4::element_sum)) / -size,
        };
        for (quad, four) in self.quads[start..].iter_mut().zip(spots) {
            quad.base = quad.errors(shift);
            let needed = dot(&quad.base, &quad.base).map(f32::sqrt) + four.weights * LEAST_ROOM;
            if needed.max_element() > 1.0 {
                *quad = quad.scaled(needed.max(Vec4::ONE).recip());
            }
        }
        self.clocks.push(clock);
        self.source.push(value);
        self.sections.push(Section { anchor: value + shift.as_dvec3(), leash, softness });
    }

    pub fn len(&self) -> usize {
        self.sections.len()
    }

    #[inline]
    pub fn anchor(&self, moment: usize) -> DVec3 {
        self.sections[moment].anchor
    }

    /// The square of the worst error that a value gives; at most 1 inside the tube.
    #[inline]
    pub fn strain(&self, moment: usize, value: DVec3) -> f32 {
        let section = &self.sections[moment];
        let delta = (value - section.anchor).as_vec3a();
        let squares = self.quads[moment * self.width..][..self.width].iter().map(|quad| {
            let errors = quad.errors(delta);
            dot(&errors, &errors)
        });
        squares.fold(Vec4::splat(delta.length_squared() * section.leash), Vec4::max).max_element()
    }

    /// The cut that a value outside the tube breaks most.
    pub fn cut(&self, moment: usize, value: DVec3) -> Cut {
        let section = &self.sections[moment];
        let delta = (value - section.anchor).as_vec3a();
        let (mut square, mut gradient) = (delta.length_squared() * section.leash, delta * section.leash);
        for quad in &self.quads[moment * self.width..][..self.width] {
            let errors = quad.errors(delta);
            let squares = dot(&errors, &errors);
            if squares.max_element() > square {
                let worst = squares.max_position();
                square = squares[worst];
                gradient = lane(&[0, 1, 2].map(|number| dot(&quad.slopes[number], &errors)), worst);
            }
        }
        let error = square.sqrt();
        let normal = gradient / error;
        let step = section.softness * normal;
        let (step, normal) = ((step / step.dot(normal)).as_dvec3(), normal.as_dvec3());
        Cut { normal, bound: normal.dot(value) - f64::from(error - AIM), step }
    }

    /// Makes the tube exact for one point at one value, in place of the point that has most room there. `error` and
    /// `slopes` are in units of its limit.
    pub fn amend(&mut self, moment: usize, value: DVec3, error: Vec3A, slopes: [Vec3A; 3]) {
        let delta = (value - self.anchor(moment)).as_vec3a();
        let quads = &mut self.quads[moment * self.width..][..self.width];
        let room = |slot: &usize| lane(&quads[slot / 4].errors(delta), slot % 4).length_squared();
        let Some(slot) = (0..quads.len() * 4).min_by(|a, b| room(a).total_cmp(&room(b))) else { return };
        let base = error - slopes[0] * delta.x - slopes[1] * delta.y - slopes[2] * delta.z;
        let (quad, index, weight) = (&mut quads[slot / 4], slot % 4, (base.length() + LEAST_ROOM).max(1.0).recip());
        for axis in 0..3 {
            quad.base[axis][index] = base[axis] * weight;
            (0..3).for_each(|number| quad.slopes[number][axis][index] = slopes[number][axis] * weight);
        }
    }
}
