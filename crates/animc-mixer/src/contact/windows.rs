//! When a clip hits an opponent who stands still.

use animc_core::glam::DAffine3;
use animc_core::{Event, EventKind, Rig, Transform};

use super::Body;
use crate::{ClipSource, Zone};

const STEPS_PER_SECOND: f64 = 240.0;

/// A stretch of a clip in which a striker touches a zone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitWindow {
    /// The index of the striker among the attacker's zones.
    pub striker: usize,
    /// The index of the target among the opponent's zones.
    pub zone: usize,
    /// On the clip's clock, as its keys and events are.
    pub start: f64,
    /// At most 1/240 s late.
    pub end: f64,
}

impl HitWindow {
    /// The markers `hit_start:STRIKER:ZONE` and `hit_end:STRIKER:ZONE`, at the striker's node.
    ///
    /// # Panics
    /// If the zones are not those with which the window was found.
    pub fn events(&self, attacker: &[Zone], opponent: &[Zone]) -> [Event; 2] {
        let (striker, zone) = (&attacker[self.striker], &opponent[self.zone]);
        [(self.start, "hit_start"), (self.end, "hit_end")].map(|(time, edge)| {
            let payload = format!("{edge}:{}:{}", striker.name, zone.name);
            Event::new(time, EventKind::Marker, payload).with_locator(Some(striker.node))
        })
    }
}

/// The windows in which the strikers among `zones` touch `opponent`, while the attacker plays `clip` at the origin.
/// `is_on` picks the strikers.
///
/// # Panics
/// If the rig lacks the node of a zone.
pub fn hit_windows(
    rig: &Rig,
    clip: &impl ClipSource,
    zones: &[Zone],
    is_on: impl Fn(&Zone) -> bool,
    opponent: &Body,
) -> Vec<HitWindow> {
    let steps = (clip.duration() * STEPS_PER_SECOND).ceil().max(1.0);
    let (mut body, mut local) = (Body::new(zones), vec![Transform::IDENTITY; rig.nodes.len()]);
    let mut windows: Vec<HitWindow> = Vec::new();
    let mut before = clip.start();
    for step in 0..=steps as u32 {
        let seconds = clip.duration() * f64::from(step) / steps;
        clip.sample_local(rig, seconds, &mut local);
        body.move_to(zones, &rig.local_to_world(|node| local[node].to_affine()), &DAffine3::IDENTITY, &is_on);
        let now = clip.start() + seconds;
        for contact in body.contacts(opponent) {
            let (striker, zone) = (contact.striker, contact.zone);
            match windows.iter_mut().rfind(|open| (open.striker, open.zone) == (striker, zone)) {
                Some(open) if open.end == before && contact.fraction == 0.0 => open.end = now,
                _ => windows.push(HitWindow {
                    striker,
                    zone,
                    start: before + (now - before) * contact.fraction,
                    end: now,
                }),
            }
        }
        before = now;
    }
    windows.sort_by(|a, b| a.start.total_cmp(&b.start));
    windows
}
