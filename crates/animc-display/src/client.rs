//! What the client draws, given the updates that it receives.

use crate::Fields;

/// One write to a display. The server sends at most one a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Update {
    /// When it is sent.
    pub tick: u32,
    /// Where the display goes.
    pub fields: Fields,
    /// `interpolation_duration`: the ticks that it takes to get there. 0 snaps.
    pub duration: u32,
    /// `start_interpolation`: the ticks until it sets out. Below 0, it starts part of the way there.
    pub delay: i32,
}

impl Update {
    pub fn snap(tick: u32, fields: Fields) -> Self {
        Self { tick, fields, duration: 0, delay: 0 }
    }
}

/// One display on the client.
#[derive(Clone, Copy, Debug)]
pub struct Client {
    from: Fields,
    to: Fields,
    start: f64,
    duration: u32,
}

impl Client {
    /// A display at rest.
    pub fn showing(fields: Fields) -> Self {
        Self { from: fields, to: fields, start: 0.0, duration: 0 }
    }

    /// Every update restarts the clock, but only a changed field starts a new segment. So one that changes nothing
    /// plays the last segment again.
    pub fn receive(&mut self, update: &Update) {
        if update.fields != self.to {
            self.from = if update.duration == 0 { update.fields } else { self.drawn(f64::from(update.tick)) };
            self.to = update.fields;
        }
        self.start = f64::from(update.tick) + f64::from(update.delay);
        self.duration = update.duration;
    }

    /// The pose at `tick`, which is not before the last update.
    pub fn drawn(&self, tick: f64) -> Fields {
        let elapsed = (tick - self.start).max(0.0);
        if elapsed >= f64::from(self.duration) {
            return self.to;
        }
        self.from.blend(&self.to, elapsed / f64::from(self.duration))
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    fn to(tick: u32, x: f64, duration: u32, delay: i32) -> Update {
        Update { tick, fields: Fields { translation: DVec3::X * x, ..Fields::IDENTITY }, duration, delay }
    }

    fn drawn_after(updates: &[Update], tick: f64) -> f64 {
        let mut client = Client::showing(Fields::IDENTITY);
        updates.iter().for_each(|update| client.receive(update));
        client.drawn(tick).translation.x
    }

    #[test]
    fn a_segment_starts_from_the_drawn_pose() {
        assert_eq!(drawn_after(&[to(0, 8.0, 4, 0), to(2, 0.0, 2, 0)], 3.0), 2.0);
        assert_eq!(drawn_after(&[to(0, 8.0, 0, 0), to(1, 0.0, 4, -1)], 1.0), 6.0);
    }

    #[test]
    fn an_update_that_changes_nothing_plays_the_last_segment_again() {
        assert_eq!(drawn_after(&[to(0, 8.0, 4, 0), to(10, 8.0, 4, 0)], 11.0), 2.0);
    }
}
