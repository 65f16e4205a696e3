//! A clip's times as game ticks.

use animc_core::{Clip, JUMP_LEAD};

/// How often the server can send anything.
pub const TICKS_PER_SECOND: f64 = 20.0;

/// The ticks of one clip. Tick 0 is its start, and time is never stretched.
#[derive(Clone, Copy, Debug)]
pub struct Ticks {
    start: f64,
    end: f64,
}

impl Ticks {
    pub fn of(clip: &Clip) -> Self {
        Self { start: clip.start, end: clip.end() }
    }

    /// The tick that shows the clip's end. It is at least 1, so that even a pose can loop.
    pub fn last(self) -> u32 {
        self.reaching(self.end).max(1)
    }

    /// The time on the clip's clock that `tick` shows.
    pub fn time(self, tick: u32) -> f64 {
        (self.start + f64::from(tick) / TICKS_PER_SECOND).min(self.end)
    }

    /// The first tick at or after `time`.
    pub fn reaching(self, time: f64) -> u32 {
        self.fraction(time - JUMP_LEAD).ceil() as u32
    }

    /// The ticks from the start to `time`.
    pub fn fraction(self, time: f64) -> f64 {
        (time - self.start) * TICKS_PER_SECOND
    }

    /// Whether `time` lies in the clip.
    pub fn contains(self, time: f64) -> bool {
        (self.start - JUMP_LEAD..=self.end + JUMP_LEAD).contains(&time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rounding_of_a_time_adds_no_tick() {
        let lasting = |duration: f32| Ticks { start: 0.5, end: f64::from(0.5 + duration) };
        assert_eq!([0.0, 0.1, 0.3, 0.667].map(|duration| lasting(duration).last()), [1, 2, 6, 14]);
        assert_eq!([lasting(0.625).time(12), lasting(0.625).time(13)], [1.1, 1.125]);
    }
}
