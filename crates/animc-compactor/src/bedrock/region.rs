//! The feasible region of one channel: the values that it may take at each sample.
//!
//! Near the right value, the error of a point is linear in the channel's three numbers, so each point allows an
//! ellipsoid or a cylinder of them. A region is what all points allow. It is convex, and kept four points to a vector.

use glam::{Affine3A, DVec3, Mat3A, Vec3A, Vec4};

use super::wide::{Wide, combine, dot, lane, scale, spread, sum, transform};

/// The room, in tolerances, that a point keeps even if the best value leaves it over its limit.
const LEAST_ROOM: f32 = 0.015;
/// A cut aims this far inside, so that stepping onto it ends.
const AIM: f32 = 0.99;

/// A point in the bone's space and its limit in tolerances.
#[derive(Clone, Copy, Debug)]
pub struct ErrorPoint {
    pub point: Vec3A,
    pub limit: f32,
    /// Whether its error is only that of the pivot.
    pub pivot_only: bool,
}

/// Maps from a point of the bone to its error, in tolerances.
#[derive(Clone, Copy, Debug)]
pub struct Sensitivity {
    /// With the channel at the source's value.
    pub error: Affine3A,
    /// What one unit of each of the channel's numbers adds.
    pub slopes: [Affine3A; 3],
}

/// Which error the middle of a region undoes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undo {
    Nothing,
    /// That of the pivot.
    Translation,
    /// All but that of the pivot.
    Rotation,
}

/// The errors of four points as a function of the value, each in units of its limit.
#[derive(Clone, Copy, Default)]
struct Quad {
    base: Wide,
    slopes: [Wide; 3],
}

impl Quad {
    #[inline(always)]
    fn errors(&self, delta: Vec3A) -> Wide {
        combine(&self.base, &self.slopes, spread(delta))
    }

    #[inline(always)]
    fn scaled(&self, by: Vec4) -> Self {
        let [x, y, z] = &self.slopes;
        Self { base: scale(&self.base, by), slopes: [scale(x, by), scale(y, by), scale(z, by)] }
    }

    /// How `errors` grow with each number of the value.
    #[inline(always)]
    fn gradient(&self, errors: &Wide) -> Wide {
        [dot(&self.slopes[0], errors), dot(&self.slopes[1], errors), dot(&self.slopes[2], errors)]
    }
}

/// Four points side by side. A lane that is not used has no weight.
#[derive(Clone, Copy, Default)]
pub struct ErrorPoints {
    points: Wide,
    weights: Vec4,
    /// 0 where a point is pivot-only, else 1.
    rotated: Vec4,
}

impl ErrorPoints {
    pub fn new(points: &[ErrorPoint]) -> Self {
        let mut four = Self::default();
        for (index, point) in points.iter().enumerate() {
            (0..3).for_each(|axis| four.points[axis][index] = point.point[axis]);
            four.weights[index] = point.limit.recip();
            four.rotated[index] = f32::from(u8::from(!point.pivot_only));
        }
        four
    }
}

/// A half-space of values, `normal . value <= bound`, that holds the region at one sample.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub normal: DVec3,
    pub bound: f64,
    /// The change of value that raises `normal . value` by 1 and disturbs all points least.
    pub step: DVec3,
}

#[derive(Clone, Copy, Default)]
struct Section {
    /// A value that is inside.
    centre: DVec3,
    /// One over the square of how far a value may be from the centre.
    trust_radius: f32,
}

pub struct FeasibleRegion {
    /// Rising.
    pub clocks: Vec<f64>,
    /// The source's value at each sample.
    pub source: Vec<DVec3>,
    sections: Vec<Section>,
    /// At each sample, the inverse of the metric in which all points together measure a change of value.
    inverse_metric: Vec<Mat3A>,
    quads: Vec<Quad>,
    /// Quads in a section.
    width: usize,
}

impl FeasibleRegion {
    /// A region of `width` times four points, whose samples must be [`Self::set`] in order.
    pub fn new(clocks: Vec<f64>, width: usize) -> Self {
        let (source, sections) = (vec![DVec3::ZERO; clocks.len()], vec![Section::default(); clocks.len()]);
        let (inverse_metric, quads) = (vec![Mat3A::ZERO; clocks.len()], Vec::with_capacity(clocks.len() * width));
        Self { clocks, source, sections, inverse_metric, quads, width }
    }

    /// Builds the region at one sample around `value`. No value may be farther than `trust_radius` from its middle.
    pub fn set(
        &mut self,
        sample: usize,
        value: DVec3,
        map: &Sensitivity,
        points: &[ErrorPoints],
        undo: Undo,
        trust_radius: f32,
    ) {
        self.quads.resize(self.quads.len().max((sample + 1) * self.width), Quad::default());
        let quads = &mut self.quads[sample * self.width..][..self.width];
        let (mut metric, mut pull) = (Mat3A::ZERO, Vec3A::ZERO);
        for (quad, four) in quads.iter_mut().zip(points) {
            let [x, y, z] = &map.slopes;
            let slopes = [transform(x, four.points), transform(y, four.points), transform(z, four.points)];
            *quad =
                Quad { base: transform(&map.error, scale(&four.points, four.rotated)), slopes }.scaled(four.weights);
            let [x, y, z] = &quad.slopes;
            metric += Mat3A::from_cols(sum(&quad.gradient(x)), sum(&quad.gradient(y)), sum(&quad.gradient(z)));
            let ([x, y, z], pivot) = (quad.base, scale(&spread(map.error.translation), four.weights));
            let wrong = if undo == Undo::Translation { pivot } else { [x - pivot[0], y - pivot[1], z - pivot[2]] };
            pull += sum(&quad.gradient(&wrong));
        }
        let trust_radius = (trust_radius * trust_radius).recip();
        // Normalised, so that the determinant stays in range whatever the units.
        let size = (metric.x_axis.x + metric.y_axis.y + metric.z_axis.z + trust_radius).max(1e-20);
        let inverse_metric = (metric / size + Mat3A::IDENTITY * (0.1 * trust_radius / size + 1e-4)).inverse();
        let shift = if undo == Undo::Nothing { Vec3A::ZERO } else { inverse_metric * pull / -size };
        for (quad, four) in quads.iter_mut().zip(points) {
            quad.base = quad.errors(shift);
            let needed = dot(&quad.base, &quad.base).sqrt() + four.weights * LEAST_ROOM;
            if needed.max_element() > 1.0 {
                *quad = quad.scaled(needed.max(Vec4::ONE).recip());
            }
        }
        self.source[sample] = value;
        self.sections[sample] = Section { centre: value + shift.as_dvec3(), trust_radius };
        self.inverse_metric[sample] = inverse_metric;
    }

    pub fn len(&self) -> usize {
        self.sections.len()
    }

    #[inline]
    pub fn centre(&self, sample: usize) -> DVec3 {
        self.sections[sample].centre
    }

    /// The square of the worst error that a value gives; at most 1 inside the region.
    #[inline]
    pub fn squared_error(&self, sample: usize, value: DVec3) -> f32 {
        let section = &self.sections[sample];
        let delta = (value - section.centre).as_vec3a();
        let mut most = Vec4::splat(delta.length_squared() * section.trust_radius);
        for quad in &self.quads[sample * self.width..][..self.width] {
            let errors = quad.errors(delta);
            most = most.max(dot(&errors, &errors));
        }
        most.max_element()
    }

    /// The cut that a value outside the region breaks most.
    pub fn cut(&self, sample: usize, value: DVec3) -> Cut {
        let section = &self.sections[sample];
        let delta = (value - section.centre).as_vec3a();
        let (mut square, mut gradient) = (delta.length_squared() * section.trust_radius, delta * section.trust_radius);
        for quad in &self.quads[sample * self.width..][..self.width] {
            let errors = quad.errors(delta);
            let squares = dot(&errors, &errors);
            if squares.max_element() > square {
                let worst = squares.max_position();
                square = squares[worst];
                gradient = lane(&quad.gradient(&errors), worst);
            }
        }
        let error = square.sqrt();
        let normal = gradient / error;
        let step = self.inverse_metric[sample] * normal;
        let (step, normal) = ((step / step.dot(normal)).as_dvec3(), normal.as_dvec3());
        Cut { normal, bound: normal.dot(value) - f64::from(error - AIM), step }
    }

    /// Makes the region exact for one point at one value, in place of the point that has most room there. `error` and
    /// `slopes` are in units of its limit.
    pub fn relinearise(&mut self, sample: usize, value: DVec3, error: Vec3A, slopes: [Vec3A; 3]) {
        let delta = (value - self.centre(sample)).as_vec3a();
        let quads = &mut self.quads[sample * self.width..][..self.width];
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
