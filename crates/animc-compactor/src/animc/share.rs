//! Finds clips and tracks that are equal, so that each is stored once.

use std::collections::{BTreeMap, HashMap};

use animc_core::{Clip, Result};
use animc_format::codec::{Borrowed, Group, Unpacked};
use glam::DVec4;

use super::Job;
use super::linear_track::LinearTrack;
use super::plain::plain_groups;

/// How many candidates with the same fingerprint are compared in full.
const MAX_CANDIDATES: usize = 16;
/// The share of its allowance within which a track counts as equal to another.
const LIKENESS: f64 = 0.02;
/// The share of the tolerance that shared tracks may use. The rest is for those that each clip searches around them.
const SHARED_SHARE: f64 = 0.6;

/// For each clip, the first with the same tracks.
pub(super) fn first_equal_clips(clips: &[Clip]) -> Vec<usize> {
    let mut seen: HashMap<_, Vec<usize>> = HashMap::new();
    let first_equal = |(index, clip): (usize, &Clip)| {
        let middle = clip.start + clip.duration * 0.37;
        let poses = clip.tracks.iter().map(|(&node, tracks)| (node, tracks.sample(&Default::default(), middle)));
        let sum: f64 = poses.map(|(node, pose)| node as f64 + pose.translation.element_sum() + pose.rotation.x).sum();
        let candidates = seen.entry((clip.key_count(), sum.to_bits())).or_default();
        candidates
            .iter()
            .rev()
            .take(MAX_CANDIDATES)
            .copied()
            .find(|&other| clips[other].tracks == clip.tracks)
            .unwrap_or_else(|| {
                candidates.push(index);
                index
            })
    };
    clips.iter().enumerate().map(first_equal).collect()
}

/// The tracks that are played more than once.
pub(super) struct SharedTracks {
    pub groups: Vec<Group>,
    pub tracks: Unpacked,
    /// For each distinct clip, what it may borrow, by slot.
    pub loans: Vec<BTreeMap<usize, Borrowed>>,
}

/// Equal tracks, as their clip and their place in it.
type EqualTracks = Vec<(usize, usize)>;

impl SharedTracks {
    pub fn gather(job: &Job, clips: &[Vec<LinearTrack>]) -> Result<Self> {
        let input = |(clip, index): (usize, usize)| &clips[clip][index];
        let mut families: Vec<EqualTracks> = Vec::new();
        let mut seen: HashMap<_, Vec<usize>> = HashMap::new();
        for place in
            clips.iter().enumerate().flat_map(|(clip, inputs)| (0..inputs.len()).map(move |index| (clip, index)))
        {
            let candidates = seen.entry(fingerprint(input(place))).or_default();
            match candidates
                .iter()
                .rev()
                .take(MAX_CANDIDATES)
                .find(|&&family| equal(input(families[family][0]), input(place)))
            {
                Some(&family) => families[family].push(place),
                None => {
                    candidates.push(families.len());
                    families.push(vec![place]);
                }
            }
        }
        families.retain(|equals| equals.len() > 1);

        // A family's track is held by its first slot, at the tightest of its members' allowances.
        let held = |equals: &EqualTracks| {
            let first =
                equals.iter().map(|&place| input(place)).min_by_key(|input| input.slot).unwrap_or(input(equals[0]));
            let allowance = equals.iter().fold(first.allowance, |least, &place| least.min(input(place).allowance));
            first.with_allowance(allowance)
        };
        let mut shared: Vec<(LinearTrack, EqualTracks)> =
            families.into_iter().map(|equals| (held(&equals), equals)).collect();
        shared.sort_by_key(|(input, equals)| (input.slot, std::cmp::Reverse(equals.len())));
        let (inputs, families): (Vec<_>, Vec<_>) = shared.into_iter().unzip();
        let frame_rate = job.asset.clips.first().and_then(|clip| clip.frame_rate);
        let (groups, members) = plain_groups(job, &inputs.iter().collect::<Vec<_>>(), frame_rate, SHARED_SHARE)?;

        // The stream counts a slot's tracks group by group.
        let mut loans = vec![BTreeMap::new(); clips.len()];
        let mut counts = vec![0; job.slots.len()];
        for member in members.into_iter().flatten() {
            let from = inputs[member].slot;
            for &place in &families[member] {
                loans[place.0]
                    .insert(input(place).slot, Borrowed { slot: input(place).slot, from, index: counts[from] });
            }
            counts[from] += 1;
        }
        Ok(Self { tracks: Unpacked::new(&groups, &job.slots, &job.skeleton)?, groups, loans })
    }
}

/// The same for equal tracks, unless rounding happens to part them.
fn fingerprint(input: &LinearTrack) -> impl std::hash::Hash + Eq + use<> {
    let probe = |key: usize| (input.values[key].abs().dot(DVec4::new(1.0, 1.3, 1.7, 0.7)) * 499.0).round() as i64;
    let keys = input.times.len();
    // A constant costs less than naming another slot's does.
    (input.property, if input.moves() { usize::MAX } else { input.slot }, keys, probe(keys / 3), probe(keys * 2 / 3))
}

fn equal(a: &LinearTrack, b: &LinearTrack) -> bool {
    let same_clock = !a.moves() || (a.stepped == b.stepped && a.times == b.times);
    same_clock && a.values.iter().zip(&b.values).all(|(&ours, &theirs)| b.alike(ours, theirs, LIKENESS))
}
