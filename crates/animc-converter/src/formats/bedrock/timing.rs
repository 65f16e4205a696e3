//! How long to bake an animation whose end the file does not state.

use animc_bedrock::Offsets;
use animc_bedrock::player::Player;
use animc_core::Result;

/// Scripts run this many times a second, as they would in a game at that frame rate.
pub(super) const FRAME_RATE: f64 = 60.0;
/// The seconds that are baked of a motion which neither ends nor repeats.
pub(super) const DEFAULT_LENGTH: f64 = 4.0;
/// The longest clip that is baked from Molang, in seconds.
pub const LONGEST: f64 = 600.0;

/// The longest period that is looked for, in seconds, and the frames that may be compared in that search.
const LONGEST_PERIOD: f64 = 60.0;
const MAX_COMPARED_FRAMES: usize = 20_000;
/// A swing that starts at its widest hardly moves there, so its period is told by the pose this many seconds later too.
const LOOK_AHEAD: f64 = 0.05;

/// The time of each frame after the first, up to and including `end`.
pub(super) fn frames(end: f64) -> impl Iterator<Item = f64> {
    let count = (end * FRAME_RATE - 1e-6).ceil() as u32;
    (1..=count).map(move |frame| if frame == count { end } else { f64::from(frame) / FRAME_RATE })
}

/// Whether the clock of the player's animation stays at 0 once any delay is over.
pub(super) fn stands_still(mut player: Player) -> Result<bool> {
    for time in frames(player.clock(0).wait.min(LONGEST) + 1.0) {
        player.advance_to(time)?;
        if player.clock(0).time != 0.0 {
            return Ok(false);
        }
    }
    Ok(true)
}

/// When the clock of the player's animation reaches its end, unless it stalls.
pub(super) fn finish(mut player: Player) -> Result<Option<f64>> {
    let mut progress = (0.0, 0.0);
    for time in frames(LONGEST) {
        let before = player.clone();
        player.advance_to(time)?;
        let clock = player.clock(0);
        if clock.finished {
            let (mut early, mut late) = (before.life_time(), time);
            while late - early > 1e-7 {
                let (mut trial, middle) = (before.clone(), early.midpoint(late));
                trial.advance_to(middle)?;
                *(if trial.clock(0).finished { &mut late } else { &mut early }) = middle;
            }
            // The clock counts in 32 bits, so the last digits are noise.
            return Ok(Some((late * 1e4).round() / 1e4));
        } else if clock.time > progress.1 || clock.wait > 0.0 {
            progress = (time, clock.time);
        } else if time > progress.0 + DEFAULT_LENGTH {
            break;
        }
    }
    Ok(None)
}

/// After how long the poses repeat, if they do so within [`LONGEST_PERIOD`]; 0 if they never change.
///
/// Each frame that comes nearer to the first pose than its neighbours is a candidate. Where it does not hit that pose,
/// a ternary search looks between the frames. A candidate counts if the motion from there on repeats that from the start.
pub(super) fn period(start: Player) -> Result<Option<f64>> {
    let first = start.offsets().to_vec();
    let mut recent = [start.clone(), start.clone(), start.clone()];
    let (mut has_moved, mut has_left, mut compared) = (false, false, 0);
    for time in frames(LONGEST_PERIOD + 1.0 / FRAME_RATE) {
        recent.rotate_left(1);
        recent[2] = recent[1].clone();
        recent[2].advance_to(time)?;
        let [before, middle, after] = recent.each_ref().map(|player| distance(player.offsets(), &first));
        has_moved |= recent[2].offsets() != first;
        if !has_moved && time > 2.0 * DEFAULT_LENGTH {
            return Ok(Some(0.0));
        }
        // What drifts too slowly to tell from one frame to the next does not repeat.
        has_left |= before > 1.0;
        // A motion that rests at its first pose repeats from any frame of that rest.
        let is_back = middle <= 1.0;
        let passes_by = middle <= before.min(after) && middle <= (before - middle).max(after - middle);
        if !has_left || !(is_back || passes_by) {
            continue;
        }
        if is_back && repeats(start.clone(), recent[1].clone(), &mut compared)? {
            return Ok(Some(recent[1].life_time()));
        }
        if !is_back || middle < before.min(after) {
            let candidate = nearest_return(&recent[0], time, &start)?;
            let seconds = (candidate.life_time() * 1e6).round() / 1e6;
            if distance(candidate.offsets(), &first) <= 1.0 && repeats(start.clone(), candidate, &mut compared)? {
                return Ok(Some(seconds));
            }
        }
        if compared > MAX_COMPARED_FRAMES {
            break;
        }
    }
    Ok(None)
}

/// How far apart two poses are, where 1 is the most at which they count as alike.
fn distance(ours: &[Offsets], theirs: &[Offsets]) -> f64 {
    let mut worst: f64 = 0.0;
    for (a, b) in ours.iter().zip(theirs) {
        let angles = animc_bedrock::space::nearest_turns(a.rotation - b.rotation, glam::DVec3::ZERO);
        for (difference, allowed) in [(a.position - b.position, 1e-3), (a.scale - b.scale, 1e-4), (angles, 5e-3)] {
            worst = worst.max(difference.abs().max_element() / allowed);
        }
    }
    worst
}

/// `from`, played on to the time before `until` at which it is most like `start`.
fn nearest_return(from: &Player, until: f64, start: &Player) -> Result<Player> {
    let at = |time: f64| {
        let mut player = from.clone();
        player.advance_to(time).map(|()| player)
    };
    let mut ahead = start.clone();
    ahead.advance(LOOK_AHEAD)?;
    let gap_at = |time: f64| -> Result<f64> {
        let mut player = at(time)?;
        let now = distance(player.offsets(), start.offsets());
        player.advance(LOOK_AHEAD)?;
        Ok(now + distance(player.offsets(), ahead.offsets()))
    };
    let (mut early, mut late) = (from.life_time(), until);
    while late - early > 1e-6 {
        let third = (late - early) / 3.0;
        if gap_at(early + third)? < gap_at(late - third)? {
            late -= third;
        } else {
            early += third;
        }
    }
    at(early.midpoint(late))
}

/// Whether two players keep the same poses for as long as the later one has played, or 8 s. Counts the `frames_played`.
fn repeats(mut earlier: Player, mut later: Player, frames_played: &mut usize) -> Result<bool> {
    let shift = later.life_time();
    for time in frames(shift.max(2.0 * DEFAULT_LENGTH - shift)) {
        earlier.advance_to(time)?;
        later.advance_to(shift + time)?;
        *frames_played += 1;
        // The clock has 32 bits, so its rounding grows with the time.
        if distance(earlier.offsets(), later.offsets()) > 1.0 + (shift + time) / 10.0 {
            return Ok(false);
        }
    }
    Ok(true)
}
