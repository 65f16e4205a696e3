//! The `REST` section: each node's rest transform, to single precision.
//!
//! A vector is three integers on a grid of 24 bits. Most are the identity or, but for signs and the last few bits,
//! the vector of an earlier node such as the other side's twin. One whose small parts the grid would spoil is written in full.

use animc_core::{Result, Rig, Transform};
use glam::{DQuat, DVec3, DVec4};

use super::contexts::{REST_CHANGE, REST_FRESH, REST_MODEL, REST_SCALE, REST_SIGN};
use super::ladder;
use super::range::{Coder, Decoder, Encoder, out_of_range};

const BITS: i32 = 24;
const ROTATION: usize = 1;
/// How many nodes back the writer looks for a twin.
const TWIN_WINDOW: usize = 96;

/// For a translation or a scale, `parts` count units of `2^(scale - 24)`. For a rotation they count units of `2^-24`,
/// and `scale` says which component is left out: the largest, which is positive.
#[derive(Clone, Copy, Default, PartialEq)]
struct Vector {
    scale: i32,
    parts: [i64; 3],
    /// A vector written in full. As a model for others, it is the identity.
    full: Option<DVec3>,
}

const IDENTITY: [Vector; 3] = [
    Vector { scale: 0, parts: [0; 3], full: None },
    Vector { scale: 3, parts: [0; 3], full: None },
    Vector { scale: 1, parts: [1 << 23; 3], full: None },
];

impl Vector {
    fn on_grid(scale: i32, exponent: i32, vector: [f64; 3]) -> Self {
        Self { scale, parts: vector.map(|part| (part * ladder(BITS - exponent, 0)).round() as i64), full: None }
    }

    /// `slack` keeps a scale of 0.9999999 on the grid of 1.
    fn from_vector(vector: DVec3, slack: f64) -> Self {
        let (_, exponent) = libm::frexp(vector.abs().max_element() * slack);
        if exponent < -100 { Self::default() } else { Self::on_grid(exponent, exponent, vector.into()) }
    }

    /// `self`, unless it is further than `allowed` from `vector` on some axis.
    fn or_full(self, vector: DVec3, allowed: DVec3, identity: Self) -> Self {
        let fits = (self.to_vector(self.scale) - vector).abs().cmple(allowed).all();
        if fits { self } else { Self { full: Some(vector), ..identity } }
    }

    fn from_rotation(rotation: DQuat) -> Self {
        let all = DVec4::from(rotation);
        // Components that tie but for rounding must not make twins differ.
        let largest = (0..4).rfind(|&index| all[index].abs() > all.abs().max_element() - 1e-4).unwrap_or(3);
        let others = [0, 1, 2].map(|index| all[index + usize::from(index >= largest)] * all[largest].signum());
        Self::on_grid(largest as i32, 0, others)
    }

    fn to_vector(self, exponent: i32) -> DVec3 {
        self.full.unwrap_or(DVec3::from(self.parts.map(|part| part as f64)) * ladder(exponent - BITS, 0))
    }

    fn to_rotation(self) -> DQuat {
        let others = self.to_vector(0);
        let mut all = others.to_array().to_vec();
        all.insert(self.scale as usize, (1.0 - others.length_squared()).max(0.0).sqrt());
        DQuat::from_slice(&all)
    }

    /// About how many bits it takes to code after `model`.
    fn cost(&self, model: &Self) -> u32 {
        let part = |(part, model): (&i64, &i64)| u64::BITS - (part.abs() - model.abs()).unsigned_abs().leading_zeros();
        self.parts.iter().zip(&model.parts).map(part).sum::<u32>() + 2 * u32::from(self.scale != model.scale)
    }
}

/// How far back the best model for a vector is; 0 for the identity.
fn find_twin(nodes: &[[Vector; 3]], node: usize, kind: usize) -> usize {
    let cost = |back: usize| match back {
        0 => nodes[node][kind].cost(&IDENTITY[kind]),
        _ => nodes[node][kind].cost(&nodes[node - back][kind]) + 6 + back.ilog2(),
    };
    if cost(0) < 8 { 0 } else { (0..=node.min(TWIN_WINDOW)).min_by_key(|&back| cost(back)).unwrap_or(0) }
}

fn code<C: Coder>(coder: &mut C, nodes: &mut [[Vector; 3]]) -> Result<()> {
    for node in 0..nodes.len() {
        for (kind, identity) in IDENTITY.into_iter().enumerate() {
            let known = nodes[node][kind];
            // 0 is the identity itself, 1 a vector coded after it, and the last a vector in full.
            let in_full = node + 2;
            let choice = match known.full {
                Some(_) => in_full,
                None if C::READS || known == identity => 0,
                None => 1 + find_twin(nodes, node, kind),
            };
            let choices = in_full + usize::from(kind != ROTATION);
            nodes[node][kind] = match coder.below(REST_MODEL.row(kind, 4), choice, choices, "a rest pose's model")? {
                0 => identity,
                1 => code_vector(coder, known, identity)?,
                choice if choice < in_full => code_vector(coder, known, nodes[node + 1 - choice][kind])?,
                _ => {
                    let parts = known.full.unwrap_or_default().to_array();
                    let full = parts.map(|part| f64::from_bits(coder.even_bits(64, part.to_bits())));
                    Vector { full: Some(full.into()), ..identity }
                }
            };
            if kind == ROTATION && !(0..4).contains(&nodes[node][kind].scale) {
                return Err(out_of_range("a rest rotation"));
            }
        }
    }
    coder.check()
}

fn code_vector(coder: &mut impl Coder, mut vector: Vector, model: Vector) -> Result<Vector> {
    vector.scale = coder.near(REST_SCALE, vector.scale, model.scale, 128, "a rest pose's exponent")?;
    for (part, model) in vector.parts.iter_mut().zip(model.parts) {
        *part = if model == 0 {
            coder.signed(REST_FRESH, *part)
        } else {
            let size = model.abs() + coder.signed(REST_CHANGE, part.abs() - model.abs());
            if coder.bit(REST_SIGN.nth(usize::from(model == 1 << 23)), (*part < 0) != (model < 0)) == (model < 0) {
                size
            } else {
                -size
            }
        };
        if part.abs() > 1 << BITS {
            return Err(out_of_range("a rest pose"));
        }
    }
    Ok(vector)
}

fn vectors(rig: &Rig) -> Vec<[Vector; 3]> {
    let vectors = |rest: &Transform| {
        [
            Vector::from_vector(rest.translation, 1.0).or_full(rest.translation, DVec3::splat(2e-5), IDENTITY[0]),
            Vector::from_rotation(rest.rotation),
            Vector::from_vector(rest.scale, 1.001).or_full(rest.scale, rest.scale.abs() * 4e-6, IDENTITY[2]),
        ]
    };
    rig.nodes.iter().map(|node| vectors(&node.rest)).collect()
}

pub fn write_rest_pose(rig: &Rig) -> Result<Vec<u8>> {
    let mut encoder = Encoder::new();
    code(&mut encoder, &mut vectors(rig))?;
    Ok(encoder.finish())
}

/// Sets the rest transform of each of the rig's nodes.
pub fn read_rest_pose(bytes: &[u8], rig: &mut Rig) -> Result<()> {
    let mut nodes = vec![[Vector::default(); 3]; rig.nodes.len()];
    code(&mut Decoder::new(bytes), &mut nodes)?;
    for (node, [translation, rotation, scale]) in rig.nodes.iter_mut().zip(nodes) {
        node.rest = Transform {
            translation: translation.to_vector(translation.scale),
            rotation: rotation.to_rotation(),
            scale: scale.to_vector(scale.scale),
        };
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use animc_core::{Node, angle_between};

    use super::*;

    fn limb(side: f64) -> Node {
        Node::new("", None).with_rest(Transform {
            translation: DVec3::new(0.31 * side, 1.7, -0.052),
            rotation: DQuat::from_xyzw(0.1, 0.8 * side, -0.3 * side, 0.2).normalize(),
            scale: DVec3::new(side, 0.999_999_9, 0.0),
        })
    }

    #[test]
    fn small_parts_beside_large_ones_come_back_exactly() {
        let (translation, scale) = (DVec3::new(1e6, 0.123, 0.0), DVec3::new(0.001, -2.0, 500.0));
        let thin = Node::new("", None).with_rest(Transform { translation, scale, ..Transform::IDENTITY });
        let mut read = Rig::new(vec![Node::new("", None); 2]);
        read_rest_pose(&write_rest_pose(&Rig::new(vec![thin.clone(), limb(1.0)])).unwrap(), &mut read).unwrap();
        assert_eq!(read.nodes[0].rest, thin.rest);
        assert!(read.nodes[1].rest.translation.abs_diff_eq(limb(1.0).rest.translation, 6e-8));
    }

    #[test]
    fn rest_poses_keep_single_precision_and_twins_are_cheap() {
        let rig = Rig::new(vec![limb(1.0), Node::new("", None), limb(-1.0)]);
        let bytes = write_rest_pose(&rig).unwrap();
        let mut read = Rig::new(vec![Node::new("", None); 3]);
        read_rest_pose(&bytes, &mut read).unwrap();
        for (source, read) in rig.nodes.iter().zip(&read.nodes) {
            assert!(source.rest.translation.abs_diff_eq(read.rest.translation, 6e-8));
            assert!(source.rest.scale.abs_diff_eq(read.rest.scale, 6e-8));
            assert!(angle_between(source.rest.rotation, read.rest.rotation) < 2e-7);
        }
        assert_eq!(read.nodes[1].rest, Transform::IDENTITY);
        assert_eq!(write_rest_pose(&read).unwrap(), bytes);
        assert!(bytes.len() < write_rest_pose(&Rig::new(vec![limb(1.0)])).unwrap().len() + 10);
    }
}
