//! Finds clips and lanes that are equal, so that each is stored once.

use std::collections::{BTreeMap, HashMap};

use animc_core::{Clip, Result};
use animc_format::codec::{Borrowed, Group, Unpacked};
use glam::DVec4;

use super::Job;
use super::clip::plain_groups;
use super::lanes::Lane;

/// How many candidates with the same fingerprint are compared in full.
const RIVALS: usize = 16;
/// The share of its allowance within which a lane counts as equal to another.
const LIKENESS: f64 = 0.02;
/// The share of the tolerance that shared lanes may use. The rest is for those that each clip searches around them.
const SHARED_SHARE: f64 = 0.6;

/// For each clip, the first with the same tracks.
pub(super) fn first_equal_clips(clips: &[Clip]) -> Vec<usize> {
    let mut seen: HashMap<_, Vec<usize>> = HashMap::new();
    let first_equal = |(index, clip): (usize, &Clip)| {
        let middle = clip.start + clip.duration * 0.37;
        let poses = clip.tracks.iter().map(|(&node, tracks)| (node, tracks.sample(&Default::default(), middle)));
        let sum: f64 = poses.map(|(node, pose)| node as f64 + pose.translation.element_sum() + pose.rotation.x).sum();
        let rivals = seen.entry((clip.key_count(), sum.to_bits())).or_default();
        rivals.iter().rev().take(RIVALS).copied().find(|&other| clips[other].tracks == clip.tracks).unwrap_or_else(
            || {
                rivals.push(index);
                index
            },
        )
    };
    clips.iter().enumerate().map(first_equal).collect()
}

/// The lanes that are played more than once.
pub(super) struct Pool {
    pub groups: Vec<Group>,
    pub tracks: Unpacked,
    /// For each distinct clip, what it may borrow, by slot.
    pub loans: Vec<BTreeMap<usize, Borrowed>>,
}

/// Equal lanes, as their clip and their place in it.
type Kin = Vec<(usize, usize)>;

impl Pool {
    pub fn gather(job: &Job, clips: &[Vec<Lane>]) -> Result<Self> {
        let lane = |(clip, index): (usize, usize)| &clips[clip][index];
        let mut families: Vec<Kin> = Vec::new();
        let mut seen: HashMap<_, Vec<usize>> = HashMap::new();
        for place in clips.iter().enumerate().flat_map(|(clip, lanes)| (0..lanes.len()).map(move |index| (clip, index)))
        {
            let rivals = seen.entry(fingerprint(lane(place))).or_default();
            match rivals.iter().rev().take(RIVALS).find(|&&family| equal(lane(families[family][0]), lane(place))) {
                Some(&family) => families[family].push(place),
                None => {
                    rivals.push(families.len());
                    families.push(vec![place]);
                }
            }
        }
        families.retain(|kin| kin.len() > 1);

        // A family's track is held by its first slot, at the tightest of its members' allowances.
        let held = |kin: &Kin| {
            let first = kin.iter().map(|&place| lane(place)).min_by_key(|lane| lane.slot).unwrap_or(lane(kin[0]));
            let allowance = kin.iter().fold(first.allowance, |least, &place| least.min(lane(place).allowance));
            Lane { allowance, ..first.clone() }
        };
        let mut shared: Vec<(Lane, Kin)> = families.into_iter().map(|kin| (held(&kin), kin)).collect();
        shared.sort_by_key(|(lane, kin)| (lane.slot, std::cmp::Reverse(kin.len())));
        let (lanes, families): (Vec<_>, Vec<_>) = shared.into_iter().unzip();
        let frame_rate = job.asset.clips.first().and_then(|clip| clip.frame_rate);
        let (groups, members) = plain_groups(job, &lanes.iter().collect::<Vec<_>>(), frame_rate, SHARED_SHARE)?;

        // The stream counts a slot's tracks group by group.
        let mut loans = vec![BTreeMap::new(); clips.len()];
        let mut counts = vec![0; job.slots.len()];
        for member in members.into_iter().flatten() {
            let from = lanes[member].slot;
            for &place in &families[member] {
                loans[place.0].insert(lane(place).slot, Borrowed { slot: lane(place).slot, from, index: counts[from] });
            }
            counts[from] += 1;
        }
        Ok(Self { tracks: Unpacked::new(&groups, &job.slots, &job.skeleton)?, groups, loans })
    }
}

/// The same for equal lanes, unless rounding happens to part them.
fn fingerprint(lane: &Lane) -> impl std::hash::Hash + Eq + use<> {
    let probe = |key: usize| (lane.values[key].abs().dot(DVec4::new(1.0, 1.3, 1.7, 0.7)) * 499.0).round() as i64;
    let keys = lane.times.len();
    // A constant costs less than naming another slot's does.
    (lane.property, if lane.moves() { usize::MAX } else { lane.slot }, keys, probe(keys / 3), probe(keys * 2 / 3))
}

fn equal(a: &Lane, b: &Lane) -> bool {
    let same_clock = !a.moves() || (a.stepped == b.stepped && a.times == b.times);
    same_clock && a.values.iter().zip(&b.values).all(|(&ours, &theirs)| b.alike(ours, theirs, LIKENESS))
}
