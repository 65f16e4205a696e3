//! The key times of a group, as ticks of a clock.

use animc_core::Result;
use animc_core::limits::{MAX_KEYS, MAX_SECONDS};

use super::contexts::{GRID_COUNT, GRID_FLAGS, GRID_RATE, TICK_FIRST, TICK_NUDGE, TICK_STEP};
use super::range::{Coder, out_of_range};

/// Key `i` is at `ticks[i] / rate` seconds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub rate: f64,
    pub ticks: Vec<i64>,
    /// Whether times are then rounded to single precision, as glTF's are.
    pub single: bool,
    /// What to add to the bits of each such time; empty if nothing.
    pub nudges: Vec<i64>,
}

impl Grid {
    /// The grid of a group of constants.
    pub fn instant() -> Self {
        Self { rate: 1.0, ticks: vec![0], single: false, nudges: Vec::new() }
    }

    /// # Errors
    /// If the times fall, come three alike or lie outside the limits.
    pub fn times(&self) -> Result<Vec<f64>> {
        let time = |(key, &tick): (usize, &i64)| {
            let exact = tick as f64 / self.rate;
            let nudge = self.nudges.get(key).copied().unwrap_or(0) as u32;
            if self.single { f64::from(f32::from_bits((exact as f32).to_bits().wrapping_add(nudge))) } else { exact }
        };
        let times: Vec<f64> = self.ticks.iter().enumerate().map(time).collect();
        let in_order = times.is_sorted() && times.windows(3).all(|three| three[0] < three[2]);
        if in_order && times.iter().all(|time| time.abs() <= MAX_SECONDS) {
            Ok(times)
        } else {
            Err(out_of_range("a key time"))
        }
    }

    /// `last_rate` is that of the grid before in the stream.
    pub(crate) fn code<C: Coder>(&mut self, coder: &mut C, last_rate: &mut f64) -> Result<()> {
        if coder.bit(GRID_FLAGS.nth(0), self.rate != *last_rate) {
            let whole = if self.rate.fract() == 0.0 { self.rate as u64 } else { 0 };
            *last_rate = match coder.unsigned(GRID_RATE, whole) {
                0 => f64::from_bits(coder.even_bits(64, self.rate.to_bits())),
                whole => whole as f64,
            };
        }
        self.rate = *last_rate;
        if !(self.rate > 0.0 && self.rate.is_finite()) {
            return Err(out_of_range("a tick rate"));
        }
        let count = 2 + coder.below(GRID_COUNT, self.ticks.len().saturating_sub(2), MAX_KEYS, "a count of keys")?;
        let consecutive = coder.bit(GRID_FLAGS.nth(1), self.ticks.windows(2).all(|pair| pair[1] == pair[0] + 1));
        self.single = coder.bit(GRID_FLAGS.nth(2), self.single);
        let nudged = self.single && coder.bit(GRID_FLAGS.nth(3), !self.nudges.is_empty());

        let (mut tick, mut step) = (0_i64, 1_i64);
        for key in 0..count {
            let known = self.ticks.get(key).copied().unwrap_or(0);
            if key == 0 {
                tick = coder.signed(TICK_FIRST, known);
            } else {
                if !consecutive {
                    step = step.wrapping_add(coder.signed(TICK_STEP, known.wrapping_sub(tick).wrapping_sub(step)));
                }
                tick = tick.wrapping_add(step);
            }
            let nudge = nudged.then(|| coder.signed(TICK_NUDGE, self.nudges.get(key).copied().unwrap_or(0)));
            if C::READS {
                self.ticks.push(tick);
                self.nudges.extend(nudge);
                coder.check()?;
            }
        }
        Ok(())
    }
}
