//! Which striker touches which zone.

mod capsule;
mod windows;

use animc_core::glam::{DAffine3, DVec3};

pub use capsule::Capsule;
pub use windows::{HitWindow, hit_windows};

use crate::{Zone, ZoneKind};

/// A striker of one body that touches a target zone of another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The index of the striker among its body's zones.
    pub striker: usize,
    /// The index of the target among its body's zones.
    pub zone: usize,
    /// When they first touch, from 0 (at the tick before, or earlier) to 1 (now).
    pub fraction: f64,
    /// Where, in the world.
    pub point: DVec3,
    /// The striker's damage times the target's.
    pub damage: f64,
}

#[derive(Clone, Copy, Debug)]
struct Placed {
    kind: ZoneKind,
    damage: f64,
    on: bool,
    /// At the tick before, and now.
    path: [Capsule; 2],
}

/// Where a character's zones are in the world, and where they were a tick ago. [`crate::Player::place`] moves it.
#[derive(Clone, Debug, Default)]
pub struct Body(Vec<Placed>);

impl Body {
    /// A body that is nowhere yet, with room for these zones so that moving it allocates nothing.
    pub fn new(zones: &[Zone]) -> Self {
        Self(Vec::with_capacity(zones.len()))
    }

    /// Forgets where it was, so that a teleport hits nothing on the way.
    pub fn reset(&mut self) {
        self.0.clear();
    }

    /// Starts a new tick, from the matrix of each node and the character's `placement` in the world.
    ///
    /// # Panics
    /// If `pose` lacks the node of a zone.
    pub fn move_to(&mut self, zones: &[Zone], pose: &[DAffine3], placement: &DAffine3, is_on: impl Fn(&Zone) -> bool) {
        self.0.truncate(zones.len());
        for (index, zone) in zones.iter().enumerate() {
            let now = Capsule::of_zone(zone, &(*placement * pose[zone.node]));
            let moved_from =
                |before| Placed { kind: zone.kind, damage: zone.damage, on: is_on(zone), path: [before, now] };
            match self.0.get_mut(index) {
                Some(placed) => *placed = moved_from(placed.path[1]),
                None => self.0.push(moved_from(now)),
            }
        }
    }

    /// Where a zone is now, if it is on.
    pub fn capsule(&self, zone: usize) -> Option<Capsule> {
        self.0.get(zone).filter(|placed| placed.on).map(|placed| placed.path[1])
    }

    /// Every touch of this body's strikers on the targets of `other` since the tick before, by striker and then by
    /// target. The one with the least [`Contact::fraction`] came first.
    pub fn contacts<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Contact> + 'a {
        self.active(ZoneKind::Striker).flat_map(move |(striker, fist)| {
            other.active(ZoneKind::Target).filter_map(move |(zone, target)| {
                let (fraction, point) = capsule::time_of_impact(&fist.path, &target.path)?;
                Some(Contact { striker, zone, fraction, point, damage: fist.damage * target.damage })
            })
        })
    }

    fn active(&self, kind: ZoneKind) -> impl Iterator<Item = (usize, &Placed)> {
        self.0.iter().enumerate().filter(move |(_, placed)| placed.on && placed.kind == kind)
    }
}
