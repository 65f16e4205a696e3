//! An Euler filter across clips: keeps the angles of clips that are mixed near to each other.
//!
//! Many triples of angles give one rotation. A clip that passes near a pole, or spins, ends on a triple that is whole
//! turns from where the next clip starts, and their fade would whirl the bone. A key may jump to another triple of the
//! same rotation, which does not show while the clip plays alone.

use animc_bedrock::space::{nearest_angles, nearest_turns};
use animc_compactor::bedrock::Key;
use glam::DVec3;

/// Before its last key, a clip jumps only to a triple that is nearer by so many degrees: in a fade, a jump shows.
const WORTH_A_JUMP: f64 = 90.0;

/// Rewrites the rotation keys of a bone that rests at `rest`, to stay near the offset `anchor`. A loop is only moved
/// as a whole, since two that spin in phase blend well as they are.
pub(super) fn filter(keys: &mut [Key], rest: DVec3, anchor: DVec3, loops: bool) {
    let (anchor, last) = (rest + anchor, keys.len().saturating_sub(1));
    // The new angles are `shift + mirror * old`.
    let (mut shift, mut mirror) = (DVec3::ZERO, DVec3::ONE);
    let offset = |angles: DVec3| ((angles - rest) * 1e6).round() / 1e6;
    for (index, key) in keys.iter_mut().enumerate() {
        let (pre, post) = (rest + key.pre, rest + key.post);
        let (arrival, nearest) = (shift + mirror * pre, nearest_angles(post, anchor));
        let gain = (shift + mirror * post).distance(anchor) - nearest.distance(anchor);
        let least = if index == 0 || index == last { 1.0 } else { WORTH_A_JUMP };
        if gain > least && (index == 0 || !loops) {
            mirror.y = if nearest == nearest_turns(post, anchor) { 1.0 } else { -1.0 };
            shift = nearest - mirror * post;
        }
        key.pre = offset(if index == 0 { shift + mirror * pre } else { arrival });
        key.post = offset(shift + mirror * post);
    }
}

#[cfg(test)]
mod tests {
    use animc_bedrock::space::angles_to_gltf;
    use animc_compactor::bedrock::BoneKeys;
    use animc_core::angle_between;

    use super::*;

    const REST: DVec3 = DVec3::new(10.0, 20.0, -5.0);

    /// The keys after filtering, which must still give the same rotations.
    fn filtered(values: &[[f64; 3]], anchor: [f64; 3], loops: bool) -> Vec<Key> {
        let rotation = values.iter().enumerate().map(|(time, &value)| Key::new(time as f64, value.into())).collect();
        let old = BoneKeys { rotation, ..BoneKeys::default() };
        let mut new = old.clone();
        filter(&mut new.rotation, REST, anchor.into(), loops);
        for time in (0..50).map(|step| f64::from(step) / 10.0) {
            let [a, b] = [&old, &new].map(|keys| angles_to_gltf(REST + keys.play(time).rotation));
            assert!(angle_between(a, b) < 1e-6, "at {time}");
        }
        new.rotation
    }

    #[test]
    fn a_clip_that_passes_a_pole_or_spins_ends_near_its_start() {
        let over_the_pole = [[0.0; 3], [0.0, 65.0, 0.0], [170.0, 75.0, 175.0], [180.0, 135.0, 180.0]];
        assert_eq!(filtered(&over_the_pole, [0.0; 3], false)[3].post, DVec3::new(0.0, 5.0, 0.0));
        assert_eq!(filtered(&[[0.0; 3], [720.0, 0.0, 0.0]], [0.0; 3], false)[1].post, DVec3::ZERO);
    }

    #[test]
    fn a_loop_moves_as_a_whole_to_the_side_of_the_other_clips() {
        let keys = filtered(&[[-170.0, 0.0, 0.0], [190.0, 0.0, 0.0]], [170.0, 0.0, 0.0], true);
        assert_eq!(keys, [Key::new(0.0, DVec3::X * 190.0), Key::new(1.0, DVec3::X * 550.0)]);
    }
}
