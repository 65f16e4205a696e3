//! Decoded motion: the keys of tracks as numbers.

use std::sync::Arc;

use animc_core::limits::MAX_MAGNITUDE;
use animc_core::{Clip, Curve, Interpolation, JUMP_LEAD, Result};
use glam::{DQuat, DVec4};

use super::range::out_of_range;
use super::{Borrowed, Group, Property, RestPose, Slot};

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
    pub fn new(group: &Group, slots: &[Slot], skeleton: &RestPose) -> Result<Self> {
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
    pub fn new(groups: &[Group], slots: &[Slot], skeleton: &RestPose) -> Result<Self> {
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
pub struct ClipTracks {
    pub(crate) bindings: Vec<Binding>,
}

impl ClipTracks {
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

    pub fn add_curves(&self, skeleton: &RestPose, clip: &mut Clip) {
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
