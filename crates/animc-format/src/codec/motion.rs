//! Decoded motion: what tracks drive, and their keys as numbers.

use std::sync::Arc;

use animc_core::limits::MAX_MAGNITUDE;
use animc_core::{Clip, Curve, Interpolation, JUMP_LEAD, Result, Rig};
use glam::{DQuat, DVec3, DVec4, Vec4Swizzles};

use super::range::out_of_range;
use super::{Borrowed, Group, Slot};

/// What a track drives. Its values are `DVec4`s with the unused parts 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Property {
    #[default]
    Translation,
    Rotation,
    Scale,
    Visibility,
    /// By its place in the file's scalar names.
    Scalar(usize),
}

impl Property {
    pub fn width(self) -> usize {
        if self < Self::Visibility { 3 } else { 1 }
    }

    /// The value `fraction` of the way along a straight segment.
    pub fn between(self, from: DVec4, to: DVec4, fraction: f64) -> DVec4 {
        match self {
            Self::Rotation => animc_core::slerp(DQuat::from_vec4(from), DQuat::from_vec4(to), fraction).into(),
            _ => from + (to - from) * fraction,
        }
    }

    /// The differences from each neighbour to the next, with quaternions brought to the side of the second.
    #[inline]
    fn differences(self, [a, b, c, d]: [DVec4; 4]) -> [DVec4; 3] {
        if self != Self::Rotation {
            return [b - a, c - b, d - c];
        }
        // Half turns are common, so the edge lies a little away from them.
        let beside = |this: DVec4, other: DVec4| if this.dot(other) < -1e-7 { -this } else { this };
        let c = beside(c, b);
        [b - beside(a, b), c - b, beside(d, c) - c]
    }

    /// The left neighbour plus shares of the differences, so that a value that holds stays exact.
    #[inline]
    pub fn predict(self, around: [DVec4; 4], weights: [f64; 3]) -> DVec4 {
        let [first, second, third] = self.differences(around);
        let sum = around[1] + first * weights[0] + second * weights[1] + third * weights[2];
        match (self, sum.length_squared()) {
            (Self::Rotation, square) if square > 1e-6 => sum * (1.0 / square.sqrt()),
            (Self::Rotation, _) => around[1],
            _ => sum,
        }
    }

    /// `value` moved by `offset`. A rotation turns about its own axes, by about `offset` radians while that is small.
    #[inline]
    pub fn apply(self, value: DVec4, offset: DVec3) -> DVec4 {
        if self != Self::Rotation {
            return value + offset.extend(0.0);
        }
        // Modified Rodrigues parameters reach every rotation with no trigonometry.
        let square = offset.length_squared() / 16.0;
        let turn = (offset * 0.5).extend(1.0 - square) * (1.0 / (1.0 + square));
        (DQuat::from_vec4(value) * DQuat::from_vec4(turn)).into()
    }

    /// The offset that [`Self::apply`] needs to get from one value to another.
    #[inline]
    pub fn offset(self, from: DVec4, to: DVec4) -> DVec3 {
        if self != Self::Rotation {
            return (to - from).xyz();
        }
        let turn = DQuat::from_vec4(from).conjugate() * DQuat::from_vec4(to);
        turn.xyz() * (4.0 / (turn.w + 1.0_f64.copysign(turn.w)))
    }
}

/// What slots refer to.
#[derive(Debug)]
pub struct Skeleton {
    pub rig: Rig,
    pub scalar_names: Vec<String>,
}

impl Skeleton {
    pub fn rest_value(&self, node: usize, property: Property) -> DVec4 {
        let node = &self.rig.nodes[node];
        match property {
            Property::Translation => node.rest.translation.extend(0.0),
            Property::Rotation => node.rest.rotation.into(),
            Property::Scale => node.rest.scale.extend(0.0),
            Property::Visibility => DVec4::X * f64::from(u8::from(node.visible)),
            Property::Scalar(name) => DVec4::X * node.scalars.get(&self.scalar_names[name]).copied().unwrap_or(0.0),
        }
    }
}

/// The values of a group.
#[derive(Debug)]
pub struct Keys {
    pub times: Vec<f64>,
    pub stepped: bool,
    pub width: usize,
    /// A row of `width` for each time.
    pub values: Vec<DVec4>,
}

impl Keys {
    pub fn new(group: &Group, slots: &[Slot], skeleton: &Skeleton) -> Result<Self> {
        let times = group.grid.times()?;
        let origin = |slot: &Slot| (slot.property, skeleton.rest_value(slot.node, slot.property));
        let origins: Vec<_> = group.tracks.iter().map(|track| origin(&slots[track.slot])).collect();
        let values = group.values(&times, &origins);
        if !values.iter().all(|value| value.abs().cmple(DVec4::splat(MAX_MAGNITUDE)).all()) {
            return Err(out_of_range("a key's value"));
        }
        Ok(Self { times, stepped: group.stepped, width: origins.len(), values })
    }

    /// The rows on each side of `time`, and how far it is between them: the rule of [`Curve::sample`].
    #[inline]
    pub fn rows_at(&self, time: f64) -> (&[DVec4], &[DVec4], f64) {
        let times = &self.times;
        let row = |key: usize| &self.values[key * self.width..][..self.width];
        let held = |key: usize| (row(key), row(key), 0.0);
        let next = times.partition_point(|&key| key <= time);
        let Some(&end) = times.get(next) else { return held(next - 1) };
        if end <= time + JUMP_LEAD && (self.stepped || times.get(next + 1) == Some(&end)) {
            return held(times.partition_point(|&key| key <= time + JUMP_LEAD) - 1);
        }
        match next.checked_sub(1) {
            Some(key) if !self.stepped => (row(key), row(next), (time - times[key]) / (end - times[key])),
            key => held(key.unwrap_or(0)),
        }
    }

    /// One track as a curve; a constant gets its key at `start`.
    pub fn curve<T>(&self, column: usize, start: f64, convert: impl Fn(DVec4) -> T) -> Curve<T> {
        Curve {
            times: if self.times.len() == 1 { vec![start] } else { self.times.clone() },
            values: self.values[column..].iter().step_by(self.width).copied().map(convert).collect(),
            interpolation: if self.stepped { Interpolation::Step } else { Interpolation::Linear },
        }
    }
}

/// The tracks of one stream as their slot, keys and column, by slot and then in the order of the stream.
#[derive(Debug, Default)]
pub struct Unpacked(Vec<(usize, Arc<Keys>, usize)>);

impl Unpacked {
    pub fn new(groups: &[Group], slots: &[Slot], skeleton: &Skeleton) -> Result<Self> {
        let mut tracks = Vec::new();
        for group in groups.iter().filter(|group| !group.tracks.is_empty()) {
            let keys = Arc::new(Keys::new(group, slots, skeleton)?);
            tracks
                .extend(group.tracks.iter().enumerate().map(|(column, track)| (track.slot, Arc::clone(&keys), column)));
        }
        tracks.sort_by_key(|&(slot, ..)| slot);
        Ok(Self(tracks))
    }

    /// The keys and column of a slot's track number `index`.
    pub fn track(&self, slot: usize, index: usize) -> Option<(&Arc<Keys>, usize)> {
        let found = self.0.get(self.0.partition_point(|&(other, ..)| other < slot).checked_add(index)?)?;
        (found.0 == slot).then_some((&found.1, found.2))
    }
}

#[derive(Debug)]
pub(crate) struct Binding {
    pub node: usize,
    pub property: Property,
    pub keys: Arc<Keys>,
    pub column: usize,
}

/// Every track of one clip, by node and property.
#[derive(Debug)]
pub struct Motion {
    pub(crate) bindings: Vec<Binding>,
}

impl Motion {
    pub fn new(slots: &[Slot], own: &Unpacked, shared: &Unpacked, borrowed: &[Borrowed]) -> Result<Self> {
        let bind = |slot: usize, keys: &Arc<Keys>, column: usize| Binding {
            node: slots[slot].node,
            property: slots[slot].property,
            keys: Arc::clone(keys),
            column,
        };
        let mut bindings: Vec<Binding> = own.0.iter().map(|(slot, keys, column)| bind(*slot, keys, *column)).collect();
        for loan in borrowed {
            let track =
                shared.track(loan.from, loan.index).filter(|_| slots[loan.from].property == slots[loan.slot].property);
            let (keys, column) = track.ok_or_else(|| out_of_range("a shared track"))?;
            bindings.push(bind(loan.slot, keys, column));
        }
        bindings.sort_by_key(|binding| (binding.node, binding.property));
        Ok(Self { bindings })
    }

    pub(crate) fn find(&self, node: usize, property: Property) -> Option<&Binding> {
        let found = self.bindings.binary_search_by_key(&(node, property), |binding| (binding.node, binding.property));
        found.ok().map(|index| &self.bindings[index])
    }

    pub fn key_count(&self) -> usize {
        self.bindings.iter().map(|binding| binding.keys.times.len()).sum()
    }

    pub fn add_curves(&self, skeleton: &Skeleton, clip: &mut Clip) {
        let start = clip.start;
        for Binding { node, property, keys, column } in &self.bindings {
            let tracks = clip.tracks_mut(*node);
            match *property {
                Property::Translation => tracks.translation = Some(keys.curve(*column, start, DVec4::truncate)),
                Property::Rotation => tracks.rotation = Some(keys.curve(*column, start, DQuat::from_vec4)),
                Property::Scale => tracks.scale = Some(keys.curve(*column, start, DVec4::truncate)),
                Property::Visibility => tracks.visibility = Some(keys.curve(*column, start, |value| value.x > 0.5)),
                Property::Scalar(name) => {
                    let curve = keys.curve(*column, start, |value| value.x);
                    tracks.scalars.insert(skeleton.scalar_names[name].clone(), curve);
                }
            }
        }
    }
}
