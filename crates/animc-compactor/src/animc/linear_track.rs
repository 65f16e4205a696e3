//! A clip's tracks in the one form that the stream can hold: straight or stepped keys of up to four numbers.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use animc_core::{Curve, Interpolation, KeyValue, Tracks};
use animc_format::codec::{Property, Slot};
use glam::{DQuat, DVec3, DVec4};

use super::Job;
use super::lever_arms::LeverArms;

/// The share of the tolerance that straightening a spline may take.
const STRAIGHTENING: f64 = 0.15;
/// The share below which a track counts as constant, or as at rest.
const STILLNESS: f64 = 0.02;
/// A scalar's tolerance is the tolerance in metres times its largest value, and never more than this share of it.
const LOOSEST_SCALAR: f64 = 0.01;
/// How many times a segment may be halved.
const MAX_HALVINGS: u32 = 14;
/// A piece of this many seconds is not halved. It is a few ticks of the finest clock.
const SHORTEST_PIECE: f64 = 3e-8;

/// How much tighter than usual the tracks of some nodes are to be, after a miss.
pub(super) type Tightening = BTreeMap<usize, f64>;

#[derive(Clone, Debug)]
pub(super) struct LinearTrack<'a> {
    pub slot: usize,
    pub node: usize,
    pub property: Property,
    /// A constant has one.
    pub times: Cow<'a, [f64]>,
    pub values: Vec<DVec4>,
    pub stepped: bool,
    /// The source's curve, if the keys only come near it.
    spline: Option<AnyCurve<'a>>,
    /// The change along each axis that would by itself use up the whole tolerance.
    pub allowance: DVec3,
}

impl LinearTrack<'_> {
    /// The same track with another allowance.
    pub fn with_allowance(&self, allowance: DVec3) -> Self {
        Self { allowance, ..self.clone() }
    }

    pub fn moves(&self) -> bool {
        self.times.len() > 1
    }

    /// Whether it is part of the pose, which the error measure follows.
    pub fn poses(&self) -> bool {
        self.property < Property::Visibility
    }

    pub fn jumps(&self) -> bool {
        self.times.windows(2).any(|pair| pair[0] == pair[1])
    }

    /// Whether two values differ by less than `share` of the allowance.
    #[inline]
    pub fn alike(&self, a: DVec4, b: DVec4, share: f64) -> bool {
        a == b || self.property.offset(a, b).abs().cmple(self.allowance * share).all()
    }

    /// Its values at `times`, which hold its own.
    pub fn values_at(&self, times: &[f64]) -> Cow<'_, [DVec4]> {
        if times.len() == self.times.len() {
            return Cow::Borrowed(&self.values);
        }
        match self.spline {
            Some(AnyCurve::Vector(curve)) => {
                return times.iter().map(|&time| exactly(curve, time).extend(0.0)).collect();
            }
            Some(AnyCurve::Rotation(curve)) => return times.iter().map(|&time| exactly(curve, time).into()).collect(),
            _ => {}
        }
        let mut next = 0;
        let value = |&time: &f64| {
            next += self.times[next..].iter().take_while(|&&key| key <= time).count();
            let (key, end) = (next.saturating_sub(1), next.min(self.times.len() - 1));
            if key == end || self.stepped {
                return self.values[key];
            }
            let fraction = (time - self.times[key]) / (self.times[end] - self.times[key]);
            self.property.between(self.values[key], self.values[end], fraction)
        };
        times.iter().map(value).collect()
    }
}

/// One of a node's curves, whatever it holds.
#[derive(Clone, Copy, Debug)]
enum AnyCurve<'a> {
    Vector(&'a Curve<DVec3>),
    Rotation(&'a Curve<DQuat>),
    Flag(&'a Curve<bool>),
    Number(&'a Curve<f64>),
}

/// A node's curves, in the order of their slots.
fn curves<'a>(job: &Job, tracks: &'a Tracks) -> impl Iterator<Item = (Property, AnyCurve<'a>)> {
    let fixed = [
        tracks.translation.as_ref().map(|curve| (Property::Translation, AnyCurve::Vector(curve))),
        tracks.rotation.as_ref().map(|curve| (Property::Rotation, AnyCurve::Rotation(curve))),
        tracks.scale.as_ref().map(|curve| (Property::Scale, AnyCurve::Vector(curve))),
        tracks.visibility.as_ref().map(|curve| (Property::Visibility, AnyCurve::Flag(curve))),
    ];
    let scalars = tracks.scalars.iter().map(|(name, curve)| {
        (Property::Scalar(job.skeleton.scalar_names.partition_point(|other| other < name)), AnyCurve::Number(curve))
    });
    fixed.into_iter().flatten().chain(scalars)
}

/// A slot for everything that has a track in some clip.
pub(super) fn slots(job: &Job) -> Vec<Slot> {
    let mut driven = vec![BTreeSet::new(); job.asset.rig.nodes.len()];
    for (&node, tracks) in job.asset.clips.iter().flat_map(|clip| &clip.tracks) {
        driven[node].extend(curves(job, tracks).map(|(property, _)| property));
    }
    let slots = |(node, driven): (usize, BTreeSet<_>)| {
        driven.into_iter().map(move |property| Slot { node, property, ..Slot::default() })
    };
    driven.into_iter().enumerate().flat_map(slots).collect()
}

/// The tracks of a clip in slot order, without those that stay at rest.
pub(super) fn of_clip<'a>(job: &Job<'a>, clip: usize, tightening: &Tightening) -> Vec<LinearTrack<'a>> {
    let clip = &job.asset.clips[clip];
    let lever_arms = LeverArms::of(job, clip);
    let mut inputs = Vec::new();
    for (&node, tracks) in &clip.tracks {
        let tightness = tightening.get(&node).copied().unwrap_or(1.0);
        for (property, curve) in curves(job, tracks) {
            let allowance = match curve {
                AnyCurve::Flag(_) => DVec3::splat(0.4),
                AnyCurve::Number(curve) => DVec3::splat(scalar_tolerance(job, node, curve) * tightness),
                _ => lever_arms.allowance(node, property) * tightness,
            };
            let (slot, times) = (job.slot_of(node, property), Cow::Borrowed(&[][..]));
            let mut input = LinearTrack {
                slot,
                node,
                property,
                times,
                values: Vec::new(),
                stepped: false,
                spline: None,
                allowance,
            };
            match curve {
                AnyCurve::Vector(curve) => fill(&mut input, curve, |value| value.extend(0.0)),
                AnyCurve::Rotation(curve) => fill(&mut input, curve, DVec4::from),
                AnyCurve::Flag(curve) => fill(&mut input, curve, |value| DVec4::X * f64::from(u8::from(value))),
                AnyCurve::Number(curve) => fill(&mut input, curve, |value| DVec4::X * value),
            }
            input.spline = Some(curve).filter(|_| matches!(input.times, Cow::Owned(_)) && !input.stepped);
            if input.moves() || !input.alike(job.skeleton.rest_value(node, property), input.values[0], STILLNESS) {
                inputs.push(input);
            }
        }
    }
    inputs
}

pub(super) fn scalar_tolerance(job: &Job, node: usize, curve: &Curve<f64>) -> f64 {
    job.tolerances[node].min(LOOSEST_SCALAR) * curve.values.iter().fold(1.0, |most, value| value.abs().max(most))
}

fn fill<'a, T: KeyValue>(input: &mut LinearTrack<'a>, curve: &'a Curve<T>, widen: impl Fn(T) -> DVec4) {
    (input.times, input.values) =
        (Cow::Borrowed(&curve.times[..]), curve.values.iter().map(|&value| widen(value)).collect());
    match curve.interpolation {
        Interpolation::Step => input.stepped = true,
        Interpolation::Cubic(_) => straighten(input, |time| widen(exactly(curve, time))),
        // Near a half turn, the least error could send the shortest arc the other way round.
        Interpolation::Linear
            if input.property == Property::Rotation
                && input.values.windows(2).any(|pair| is_wide(pair[0], pair[1])) =>
        {
            straighten(input, |time| widen(exactly(curve, time)));
        }
        Interpolation::Linear => {}
    }
    if input.values.iter().all(|&value| input.alike(input.values[0], value, STILLNESS)) {
        (input.times, input.values) = (Cow::Borrowed(&curve.times[..1]), vec![input.values[0]]);
        return;
    }
    let holds = |key: usize| {
        input.times[key - 1] == input.times[key] || input.alike(input.values[key - 1], input.values[key], 1e-4)
    };
    input.stepped = input.stepped || (1..input.times.len()).all(holds);
    if input.stepped {
        keep_changes(input);
    }
}

/// A curve's value with no lead before its jumps.
fn exactly<T: KeyValue>(curve: &Curve<T>, time: f64) -> T {
    curve.value_towards(curve.next_key(0, time), time)
}

fn is_wide(from: DVec4, to: DVec4) -> bool {
    from.dot(to).abs() < 0.05
}

/// Leaves a stepped track only the keys at which its value changes, so that each hold stays exactly flat.
fn keep_changes(input: &mut LinearTrack) {
    let (mut times, mut values) = (vec![input.times[0]], vec![input.values[0]]);
    for (key, (&time, &value)) in input.times.iter().zip(&input.values).enumerate().skip(1) {
        if input.times.get(key + 1) != Some(&time) && values.last().is_some_and(|&last| !input.alike(last, value, 1e-4))
        {
            times.push(time);
            values.push(value);
        }
    }
    (input.times, input.values) = (Cow::Owned(times), values);
}

/// Halves each segment until straight pieces follow `sample`.
fn straighten(input: &mut LinearTrack, sample: impl Fn(f64) -> DVec4) {
    let (mut times, mut values) = (vec![input.times[0]], vec![input.values[0]]);
    let single = input.times.iter().all(|&time| f64::from(time as f32) == time);
    for key in 1..input.times.len() {
        // The ends still to be reached, nearest last, each with how often its piece has been halved.
        let mut ends = vec![(input.times[key], input.values[key], 0)];
        let (mut start, mut from) = (input.times[key - 1], input.values[key - 1]);
        while let Some((end, to, halvings)) = ends.pop() {
            let middle = start.midpoint(end);
            // Single precision keeps a group's times short, for as long as it can halve the piece.
            let rounded = f64::from(middle as f32);
            let middle = if single && (rounded - middle).abs() < (end - start) / 4.0 { rounded } else { middle };
            let follows = |fraction: f64| {
                let on_curve = sample(start + (end - start) * fraction);
                input.alike(input.property.between(from, to, fraction), on_curve, STRAIGHTENING)
            };
            let divisible = halvings < MAX_HALVINGS && end - start > SHORTEST_PIECE;
            let is_half_turn = input.property == Property::Rotation && is_wide(from, to);
            if divisible && (is_half_turn || ![0.5, 0.2, 0.8].into_iter().all(follows)) {
                ends.extend([(end, to, halvings + 1), (middle, sample(middle), halvings + 1)]);
            } else {
                (start, from) = (end, to);
                times.push(end);
                values.push(to);
            }
        }
    }
    (input.times, input.values) = (Cow::Owned(times), values);
}
