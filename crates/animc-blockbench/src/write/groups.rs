//! The names of groups. BetterModel and ModelEngine give a group a job by its name, or by a tag at the start of that.

use animc_addon::Skeleton;
use animc_core::Rig;
use animc_files::names;

/// Those for a hitbox, a seat or a head that follows the entity's gaze.
const TAGS: [&str; 6] = ["b_", "ob_", "p_", "sp_", "h_", "hi_"];
/// The jobs of groups that need no cube: hitbox, seats, name tag and held items.
const MARKER_NAMES: [&str; 2] = ["hitbox", "mount"];
const MARKER_TAGS: [&str; 7] = ["p_", "sp_", "tag_", "li_", "ri_", "il_", "ir_"];
/// The fewest bones that can make a tag a habit of naming.
const HABIT: usize = 4;

/// The legal names of the nodes that mean something to a plugin, and so need a group even if they show nothing.
pub(super) fn markers(rig: &Rig) -> impl Iterator<Item = String> {
    let is_marker =
        |name: &String| MARKER_NAMES.contains(&name.as_str()) || MARKER_TAGS.iter().any(|tag| name.starts_with(tag));
    names::of_nodes(rig).into_iter().filter(is_marker)
}

/// The name of each bone's group. A tag that most bones have is the rigger's prefix, as in `b_Hip`, and is disarmed by
/// an underscore, which a legal name drops again.
pub(super) fn group_names(skeleton: &Skeleton) -> Vec<String> {
    let bones = skeleton.bones();
    let is_habit = |tag: &&str| {
        let count = bones.iter().filter(|joint| joint.name.starts_with(tag)).count();
        count >= HABIT && 2 * count > bones.len()
    };
    let habit = TAGS.into_iter().find(is_habit);
    let lead = |name: &str| if habit.is_some_and(|tag| name.starts_with(tag)) { "_" } else { "" };
    bones.iter().map(|joint| [lead(&joint.name), &joint.name].concat()).collect()
}
