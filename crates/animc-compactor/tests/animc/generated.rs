//! Seeded rigs and motion.

use std::f64::consts::TAU;

use animc_core::{Asset, Clip, Curve, Interpolation, KeyValue, Node, Rig, Tangents, Transform};
use glam::{DQuat, DVec3};

pub struct Rng(pub u64);

impl Rng {
    /// From 0 to 1.
    pub fn real(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(0x1405_7B7E_F767_814F);
        ((self.0 ^ self.0 >> 29) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.real() * bound as f64) as usize
    }

    pub fn vector(&mut self, size: f64) -> DVec3 {
        (DVec3::new(self.real(), self.real(), self.real()) * 2.0 - 1.0) * size
    }

    pub fn rotation(&mut self, radians: f64) -> DQuat {
        DQuat::from_scaled_axis(self.vector(radians))
    }

    /// Key times on no common clock.
    pub fn times(&mut self, count: usize) -> Vec<f64> {
        let mut time = self.real() * 0.2;
        let next = |_| {
            time += 0.01 + self.real() * 0.2;
            time
        };
        (0..count).map(next).collect()
    }

    /// A sway that comes round each second.
    fn sway(&mut self, times: &[f64], size: f64) -> Vec<DVec3> {
        let (reach, phase) = (self.vector(size), self.vector(3.0));
        times.iter().map(|time| reach * (phase + time * TAU).map(libm::sin)).collect()
    }

    /// A curve of any kind: straight, stepped, cubic, jumping or constant.
    fn curve<T: KeyValue>(&mut self, frames: &[f64], mut value: impl FnMut(&mut Self) -> T) -> Curve<T> {
        let count = 1 + self.below(12);
        let mut times = if self.below(3) == 0 { self.times(count) } else { frames.to_vec() };
        let kind = self.below(7);
        if kind == 0 && times.len() > 3 {
            times[2] = times[1];
        }
        let values: Vec<T> = times.iter().map(|_| value(self)).collect();
        let interpolation = match kind {
            1 => Interpolation::Step,
            2 => Interpolation::Cubic(
                values.iter().map(|_| Tangents { arrive: value(self), leave: value(self) }).collect(),
            ),
            _ => Interpolation::Linear,
        };
        Curve { times, values, interpolation }
    }
}

pub fn frames(count: usize) -> Vec<f64> {
    (0..count).map(|frame| frame as f64 / 30.0).collect()
}

pub fn chain(nodes: usize, length: f64) -> Rig {
    let rest = Transform { translation: DVec3::Y * length, ..Transform::IDENTITY };
    Rig::new((0..nodes).map(|node| Node::new(format!("bone{node}"), node.checked_sub(1)).with_rest(rest)).collect())
}

/// Every node turns smoothly, in a loop of one second.
pub fn swaying(rig: &Rig, seed: u64, radians: f64) -> Clip {
    let (mut rng, mut clip, times) = (Rng(seed), Clip::new(format!("sway{seed}")), frames(31));
    for node in 0..rig.nodes.len() {
        let turns = rng.sway(&times, radians).into_iter().map(DQuat::from_scaled_axis).collect();
        clip.tracks_mut(node).rotation = Some(Curve::linear(times.clone(), turns));
    }
    clip.span_keys();
    clip
}

pub fn swaying_chain(nodes: usize) -> Asset {
    let rig = chain(nodes, 0.2);
    let clips = vec![swaying(&rig, 1, 0.4)];
    Asset::new(rig, clips)
}

/// A small forest with mirrors, uneven and vanishing scales, and tracks of every kind.
pub fn anything(seed: u64) -> Asset {
    let mut rng = Rng(seed);
    let mut rig = Rig::default();
    for node in 0..1 + rng.below(7) {
        let scales = [DVec3::ONE, DVec3::ONE, DVec3::splat(0.3), DVec3::new(-1.0, 1.0, 1.0), DVec3::new(0.5, 2.0, 1.0)];
        let rest = Transform { translation: rng.vector(0.5), rotation: rng.rotation(2.0), scale: scales[rng.below(5)] };
        let parent = (rng.below(5) > 0 && node > 0).then(|| rng.below(node));
        rig.push(Node::new("", parent).with_rest(rest));
    }
    let clip = |_| {
        let (mut clip, times) = (Clip::new(""), frames(2 + rng.below(14)));
        for (node, Node { rest, .. }) in rig.nodes.iter().enumerate() {
            let (tracks, wildness) = (clip.tracks_mut(node), [0.002, 0.1, 0.1, 2.5][rng.below(4)]);
            if rng.below(2) == 0 {
                tracks.translation = Some(rng.curve(&times, |rng| rest.translation + rng.vector(wildness)));
            }
            if rng.below(4) > 0 {
                tracks.rotation = Some(rng.curve(&times, |rng| rest.rotation * rng.rotation(wildness)));
            }
            if rng.below(5) == 0 {
                let scale = |rng: &mut Rng| (1.0 + rng.vector(0.5)) * f64::from(u8::from(rng.below(6) > 0));
                tracks.scale = Some(rng.curve(&times, scale));
            }
            if rng.below(6) == 0 {
                tracks.visibility = Some(Curve::step(rng.times(3), vec![false, true, false]));
                tracks.scalars.insert("lens".into(), rng.curve(&times, |rng| 20.0 + 60.0 * rng.real()));
            }
        }
        clip.span_keys();
        clip
    };
    let clips = (0..2).map(clip).collect();
    Asset::new(rig, clips)
}
