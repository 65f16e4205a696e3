//! Judges how one channel moves, whatever format it comes from.

use animc_bedrock::files::ChannelKind;
use animc_files::json::decimal;

/// One game tick, with room for times that are rounded to a few decimals.
const TICK: f64 = 0.0505;
/// A seam is a pop if it is this many times wider than what the channel covers in a frame beside it.
const POP_RATIO: f64 = 2.0;
pub(crate) const FRAME: f64 = 1.0 / 30.0;
/// A move is sudden if it is this many times faster than the rest of its channel.
const JUMP_RATIO: f64 = 8.0;

/// A moment of a channel: its time, and whether it is before any jump there.
pub(crate) type Moment = (f64, bool);

pub(crate) struct Course<'a> {
    pub kind: ChannelKind,
    /// The times of its keys, rising, each once.
    pub times: &'a [f64],
    /// How far apart its values at two moments are: in px, in degrees, or as a difference of scale.
    pub gap: &'a dyn Fn(Moment, Moment) -> f64,
    /// Whether the bone is hidden, so that it may do as it likes.
    pub is_hidden: &'a dyn Fn(Moment) -> bool,
}

impl Course<'_> {
    fn describe(&self, gap: f64) -> String {
        match self.kind {
            ChannelKind::Position => format!("moves {} px", decimal(gap, 1)),
            ChannelKind::Rotation => format!("turns {} degrees", decimal(gap, 0)),
            ChannelKind::Scale => format!("changes its scale by {}", decimal(gap, 2)),
        }
    }

    fn step_at(&self, time: f64) -> f64 {
        (self.gap)((time, true), (time, false))
    }

    /// What the bone does at the seam of a loop from `start` to `end`, if that would show.
    pub fn pop(&self, start: f64, end: f64) -> Option<String> {
        let (last, first) = ((end, true), (start, false));
        let gap = (self.gap)(last, first);
        let least = [0.5, 3.0, 0.05][self.kind as usize];
        let pace = (self.gap)(((end - FRAME).max(start), false), last)
            .max((self.gap)(first, ((start + FRAME).min(end), true)));
        // In a channel that steps anyway, the seam is one more step.
        let steps = || self.times.iter().any(|&time| time > start && time < end && self.step_at(time) > least);
        let shows =
            gap > least && gap > POP_RATIO * pace && !(self.is_hidden)(last) && !(self.is_hidden)(first) && !steps();
        shows.then(|| format!("{} at once when the loop starts again", self.describe(gap)))
    }

    /// Whether a move is part of a longer one: beside it, the bone goes the same way at over half its speed.
    fn carries_on(&self, from: Moment, to: Moment) -> bool {
        let own = (self.gap)(from, to);
        let earlier = self.times.iter().rfind(|&&time| time < from.0).map(|&time| ((time, false), from));
        let later = self.times.iter().find(|&&time| time > to.0).map(|&time| (to, (time, true)));
        earlier.into_iter().chain(later).any(|(start, end)| {
            let beside = (self.gap)(start, end);
            let whole = if start.0 < from.0 { [start, to] } else { [from, end] };
            let is_as_fast = beside * (to.0 - from.0) > 0.5 * own * (end.0 - start.0);
            let is_straight = (self.gap)(whole[0], whole[1]) > 0.8 * (own + beside);
            is_as_fast && is_straight && whole[1].0 - whole[0].0 > TICK
        })
    }

    /// The time and the description of the widest move that is far out of step with the rest of the channel.
    pub fn jump(&self) -> Option<(f64, String)> {
        // Scale is how bones are shown and hidden.
        let least = [8.0, 75.0, f64::INFINITY][self.kind as usize];
        let segments = self.times.windows(2).map(|pair| ((pair[0], false), (pair[1], true)));
        let (mut sudden, mut distance, mut seconds) = (Vec::new(), 0.0, 0.0);
        for (from, to) in segments.chain(self.times.iter().skip(1).map(|&time| ((time, true), (time, false)))) {
            let (gap, span) = ((self.gap)(from, to), to.0 - from.0);
            if span <= TICK && gap >= least {
                sudden.push((gap, from, to));
            } else {
                (distance, seconds) = (distance + gap, seconds + span);
            }
        }
        // Steps are meant where there are several, or where the channel does nothing else. Out and back is a glitch.
        let steps = self.times.iter().filter(|&&time| self.step_at(time) > 1e-3).count();
        let is_stepped = sudden.len() > 2 || steps > 1 || (steps == 1 && distance < 1e-3);
        let stands_out = |&(gap, from, to): &(f64, Moment, Moment)| {
            let is_unseen =
                (self.is_hidden)((from.0, true)) || (self.is_hidden)(from) || (self.is_hidden)((to.0, false));
            gap * seconds > JUMP_RATIO * distance * (to.0 - from.0) && !is_unseen && !self.carries_on(from, to)
        };
        let (gap, from, to) =
            sudden.into_iter().filter(stands_out).max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| !is_stepped)?;
        let pace = if to.0 > from.0 { format!("in {} s", decimal(to.0 - from.0, 3)) } else { "at once".to_owned() };
        Some((to.0, format!("{} {pace} at {} s", self.describe(gap), decimal(to.0, 3))))
    }
}
