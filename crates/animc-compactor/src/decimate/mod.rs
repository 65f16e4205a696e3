//! Greedy key decimation of a Bedrock animation that exists, as in Visvalingam and Whyatt's line simplification.
//!
//! A queue orders the keys by how far each one's channel would be off without it. A removal is tried on the skeleton
//! with all earlier ones in place, and stands if everything that the bone carries stays within the tolerance at
//! every instant. The keys that stay are not changed, so the file can keep its text.

mod posed;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use animc_bedrock::files::{Animation, Channel, ChannelKind, Key};
use animc_core::Result;
use animc_files::json::Span;
use glam::DVec3;

pub use posed::TargetGeometry;
use posed::{PosedGeometry, Trial};

/// The largest distance between two playbacks, and where it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoneError {
    pub px: f64,
    pub bone: String,
    pub time: f64,
}

/// An animation is decimated only if this share of its keys can go. A fresh tolerance always frees a few more, up to
/// about a sixth on long chains of bones, so without it every run would add its error to the last one's.
const WORTH_THE_ERROR: f64 = 0.2;
/// What counts as no error, as a share of the tolerance.
const EXACT: f64 = 1e-3;

/// The spans of the keys that can go, rising. `tolerance` and `shell` are in px.
///
/// # Errors
/// If the animation is too large to be measured.
pub fn removable_keys(
    animation: &Animation,
    targets: &[TargetGeometry<'_>],
    tolerance: f64,
    shell: f64,
) -> Result<Vec<Span>> {
    let mut lists: Vec<KeyList<'_>> =
        animation.channels().filter_map(|(bone, channel)| KeyList::new(&bone.name, channel)).collect();
    if lists.is_empty() {
        return Ok(Vec::new());
    }
    let posed = targets.iter().map(|target| PosedGeometry::new(animation, target, tolerance, shell));
    let geometries = posed.collect::<Result<Vec<_>>>()?;
    let mut trials = geometries.iter().map(Trial::new).collect::<Result<Vec<_>>>()?;
    for list in &mut lists {
        for (index, posed) in geometries.iter().enumerate() {
            let Some(joint) = posed.joint(list.bone) else { continue };
            list.joints.push((index, joint));
            list.lever_arm = list.lever_arm.max(posed.lever_arm(joint, list.kind));
            if posed.is_locked(joint) {
                list.is_free.fill(false);
            }
        }
    }
    // The keys of a bone that no geometry has cannot be measured.
    lists.retain(|list| list.lever_arm > 0.0);

    let entry = |lists: &[KeyList<'_>], list: usize, key: usize| {
        let [from, to] = lists[list].links[key];
        let cost = (lists[list].deviation(key) * lists[list].lever_arm / (tolerance * EXACT)) as u32;
        Reverse(Removal { cost, width: to - from, list: list as u32, key: key as u32 })
    };
    let mut queue = BinaryHeap::new();
    for (index, list) in lists.iter().enumerate() {
        queue.extend((0..list.keys.len()).filter(|&key| list.is_free[key]).map(|key| entry(&lists, index, key)));
    }
    let mut removed = Vec::new();
    // How many keys had gone when the first went that costs something.
    let mut exact = None;
    while let Some(Reverse(removal)) = queue.pop() {
        let (index, key) = (removal.list as usize, removal.key as usize);
        let list = &mut lists[index];
        let [from, to] = list.links[key];
        let is_stale = !list.is_free[key] || to - from != removal.width;
        if is_stale || !list.try_without(key, &mut trials, tolerance, shell) {
            continue;
        }
        exact = exact.or((removal.cost > 0).then_some(removed.len()));
        removed.push(list.keys[key].span);
        list.is_free[key] = false;
        list.links[from as usize][1] = to;
        list.links[to as usize][0] = from;
        let neighbours = [from as usize, to as usize].into_iter().filter(|&key| lists[index].is_free[key]);
        queue.extend(neighbours.map(|key| entry(&lists, index, key)));
    }
    let free_keys: usize = lists.iter().map(|list| list.keys.len()).sum();
    if (removed.len() as f64) < WORTH_THE_ERROR * free_keys as f64 {
        removed.truncate(exact.unwrap_or(removed.len()));
    }
    removed.sort_unstable();
    Ok(removed)
}

/// How far `decimated` plays from `original` at worst, measured to a precision that suits `tolerance`.
///
/// # Errors
/// If the Molang of either does not parse.
pub fn measure(
    [original, decimated]: [&Animation; 2],
    targets: &[TargetGeometry<'_>],
    tolerance: f64,
    shell: f64,
) -> Result<BoneError> {
    let mut worst = BoneError::default();
    for target in targets {
        let max = PosedGeometry::new(original, target, tolerance, shell)?.measure(decimated)?;
        if max.error > worst.px {
            worst = BoneError { px: max.error, bone: target.skeleton.joints()[max.node].name.clone(), time: max.time };
        }
    }
    Ok(worst)
}

/// An entry of the queue. Of keys that cost alike, those with near neighbours go first, which keeps the work of a long
/// still stretch low.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Removal {
    /// In units of [`EXACT`] tolerances.
    cost: u32,
    /// How many keys apart its neighbours were.
    width: u32,
    list: u32,
    key: u32,
}

/// A straight segment of a channel.
struct Line {
    times: [f64; 2],
    values: [DVec3; 2],
}

impl Line {
    fn at(&self, time: f64) -> DVec3 {
        self.values[0].lerp(self.values[1], (time - self.times[0]) / (self.times[1] - self.times[0]))
    }
}

/// The keys of a numeric channel, each linked to the nearest on both sides that are still there.
struct KeyList<'a> {
    bone: &'a str,
    kind: ChannelKind,
    keys: Vec<&'a Key>,
    links: Vec<[u32; 2]>,
    is_free: Vec<bool>,
    /// How many px one unit of the channel moves something at most.
    lever_arm: f64,
    /// Each geometry that has the bone, with its joint there.
    joints: Vec<(usize, usize)>,
}

impl<'a> KeyList<'a> {
    /// `None` where no key may go.
    fn new(bone: &'a str, channel: &'a Channel) -> Option<Self> {
        let keys = channel.sorted_keys();
        let is_continuous = |key: &&Key| Some(key.pre().as_numbers()? == key.post.as_numbers()?);
        let is_continuous: Vec<bool> = keys.iter().map(is_continuous).collect::<Option<_>>()?;
        let (count, has_spline) = (keys.len(), keys.iter().any(|key| key.smooth));
        let is_free = |key: usize| {
            // Splines take their slopes from two keys away, and in a loop from the other end.
            let margin = 1 + usize::from(has_spline);
            (margin..count.saturating_sub(margin)).contains(&key)
                && is_continuous[key]
                && !(keys[key].post_only || keys[key + 1].post_only)
                && keys[key].easing.or(keys[key + 1].easing).is_none()
                && !keys[key.saturating_sub(2)..count.min(key + 3)].iter().any(|near| near.smooth)
        };
        let is_free: Vec<bool> = (0..count).map(is_free).collect();
        let links = (0..count as u32).map(|key| [key.saturating_sub(1), key + 1]).collect();
        let has_free_keys = count == channel.keys.len() && is_free.contains(&true);
        has_free_keys.then_some(Self {
            bone,
            kind: channel.kind,
            keys,
            links,
            is_free,
            lever_arm: 0.0,
            joints: Vec::new(),
        })
    }

    fn line(&self, from: usize, to: usize) -> Line {
        let values = [&self.keys[from].post, self.keys[to].pre()].map(|value| value.as_numbers().unwrap_or_default());
        Line { times: [self.keys[from].time, self.keys[to].time], values }
    }

    /// How far the channel would be from the original without `key`, in its own unit.
    fn deviation(&self, key: usize) -> f64 {
        let [from, to] = self.links[key].map(|key| key as usize);
        let line = self.line(from, to);
        let distance = |key: &&Key| line.at(key.time).distance(key.post.as_numbers().unwrap_or_default());
        self.keys[from + 1..to].iter().map(distance).fold(0.0, f64::max)
    }

    /// Takes `key` out of every geometry's trial, if they all stay inside the tolerance, and gives whether it did.
    fn try_without(&self, key: usize, trials: &mut [Trial<'_>], tolerance: f64, shell: f64) -> bool {
        // Animations add up as angles, so those must stay near too, even where gimbal lock hides a difference.
        let deviation = self.deviation(key);
        if self.kind == ChannelKind::Rotation && deviation.to_radians() * shell > 2.0 * tolerance {
            return false;
        }
        let [from, to] = self.links[key].map(|key| key as usize);
        let line = self.line(from, to);
        for (tried, &(geometry, joint)) in self.joints.iter().enumerate() {
            trials[geometry].straighten(joint, self.kind, &line);
            if deviation > 0.0 && !trials[geometry].is_inside(joint, line.times, self.keys[key].time) {
                for &(geometry, joint) in &self.joints[..=tried] {
                    trials[geometry].straighten(joint, self.kind, &self.line(from, key));
                    trials[geometry].straighten(joint, self.kind, &self.line(key, to));
                }
                return false;
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use animc_bedrock::Skeleton;
    use animc_bedrock::files::Definitions;

    use super::*;

    /// The times that stay of an arm's rotation keys, when its cube is `length` px long.
    fn kept(keys: &str, length: f64) -> Vec<f64> {
        let text = format!(
            r#"{{"geometry.a": {{"bones": [{{"name": "arm"}}, {{"name": "hand", "parent": "arm", "cubes": [{{"size": [0, {length}, 0]}}]}}]}},
            "animations": {{"a": {{"bones": {{"ARM": {{"rotation": {{{keys}}}}}}}}}}}}}"#
        );
        let file = Definitions::parse(text.as_bytes()).unwrap();
        let (geometry, animation) = (&file.geometries[0], &file.animations[0]);
        let target = TargetGeometry { geometry, skeleton: &Skeleton::new(geometry).unwrap(), scale: 1.0 };
        let removed = removable_keys(animation, &[target], 0.1, 1.6).unwrap();
        let keys = animation.bones[0].channels[0].keys.iter();
        keys.filter(|key| !removed.contains(&key.span)).map(|key| key.time).collect()
    }

    #[test]
    fn the_same_wobble_goes_on_a_short_arm_and_stays_on_a_long_one() {
        let keys = r#""0": [0, 0, 0], "1": [11, 0, 0], "2": [20, 0, 0]"#;
        assert_eq!((kept(keys, 5.0), kept(keys, 6.0)), (vec![0.0, 2.0], vec![0.0, 1.0, 2.0]));
    }

    #[test]
    fn a_whole_turn_there_and_back_stays() {
        assert_eq!(kept(r#""0": [0, 0, 0], "1": [360, 0, 0], "2": [0, 0, 0]"#, 1.0).len(), 3);
    }

    #[test]
    fn jumps_splines_and_molang_stay() {
        let flat = |middle: &str| {
            let key = |time: u8| format!(r#""{time}": {}"#, if time == 5 { middle } else { "[0, 0, 0]" });
            kept(&(0..=10).map(key).collect::<Vec<_>>().join(","), 1.0)
        };
        assert_eq!(flat("[0, 0, 0]"), [0.0, 10.0]);
        assert_eq!(flat(r#"{"pre": [0, 0, 0], "post": [90, 0, 0]}"#), [0.0, 5.0, 6.0, 10.0]);
        assert_eq!(
            flat(r#"{"pre": 0, "post": 0, "lerp_mode": "catmullrom"}"#),
            [0.0, 1.0, 3.0, 4.0, 5.0, 6.0, 7.0, 9.0, 10.0]
        );
        assert_eq!(flat(r#"["v.x", 0, 0]"#).len(), 11);
    }
}
