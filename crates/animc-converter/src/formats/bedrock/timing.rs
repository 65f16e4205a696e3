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

/// After how long the poses repeat, if they do so within [`DEFAULT_LENGTH`]; 0 if they never change.
pub(super) fn period(mut player: Player) -> Result<Option<f64>> {
    let mut poses = vec![player.offsets().to_vec()];
    for time in frames(2.0 * DEFAULT_LENGTH) {
        player.advance_to(time)?;
        poses.push(player.offsets().to_vec());
    }
    if poses.iter().all(|pose| *pose == poses[0]) {
        return Ok(Some(0.0));
    }
    let alike = |a: &Offsets, b: &Offsets| {
        let turn = animc_bedrock::space::nearest_turns(a.rotation - b.rotation, glam::DVec3::ZERO);
        a.position.abs_diff_eq(b.position, 1e-3)
            && a.scale.abs_diff_eq(b.scale, 1e-4)
            && turn.abs().max_element() < 5e-3
    };
    let repeats =
        |&shift: &usize| poses.iter().zip(&poses[shift..]).all(|(a, b)| a.iter().zip(b).all(|(a, b)| alike(a, b)));
    // What drifts too slowly to tell from one frame to the next does not repeat.
    let shift = (1..=poses.len() / 2).find(repeats).filter(|&shift| shift > 1);
    Ok(shift.map(|shift| shift as f64 / FRAME_RATE))
}
