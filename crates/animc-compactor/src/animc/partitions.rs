//! Cuts a clip into partitions that can be searched and measured alone, so that unrelated key times never multiply.

use std::collections::BTreeMap;

use animc_core::merge_times;

use super::Job;
use super::linear_track::LinearTrack;

/// How many times more keys a common list of times may make of the tracks' own.
const DILUTION: usize = 4;

pub(super) struct Partition {
    /// The nodes above the partition, from the root down, and then its own, depth first.
    pub nodes: Vec<usize>,
    /// The tracks that are searched together under the closed loop, as indices.
    pub searched: Vec<usize>,
    /// Their key times.
    pub times: Vec<f64>,
}

/// `free` says which tracks may be searched; the others are shared, or no part of the pose.
pub(super) fn cut(job: &Job, clip: usize, inputs: &[LinearTrack], free: &[bool]) -> Vec<Partition> {
    let rig = &job.asset.rig;
    let mut moving: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, input) in inputs.iter().enumerate().filter(|(_, input)| input.moves() && input.poses()) {
        moving.entry(input.node).or_default().push(index);
    }
    let tracks = &job.asset.clips[clip].tracks;
    let mut reached = vec![false; rig.nodes.len()];
    let mut tops = Vec::new();
    for (index, node) in rig.nodes.iter().enumerate() {
        let inherited = node.parent.is_some_and(|parent| reached[parent]);
        reached[index] = inherited || tracks.get(&index).is_some_and(|tracks| tracks.moves());
        if reached[index] && !inherited {
            tops.push(index);
        }
    }

    let mut partitions = Vec::new();
    let mut pending = if tops.is_empty() { Vec::new() } else { vec![tops] };
    while let Some(tops) = pending.pop() {
        let below = depth_first(job, &tops);
        let own: Vec<usize> = below.iter().filter_map(|node| moving.get(node)).flatten().copied().collect();
        let keys: usize = own.iter().map(|&input| inputs[input].times.len()).sum();
        let common = merge_times(own.iter().map(|&input| &inputs[input].times[..])).len();
        let branches = match tops[..] {
            [top] => {
                std::iter::successors(Some(&job.children[top]), |next| next.first().map(|&only| &job.children[only]))
                    .find(|children| children.len() > 1)
            }
            _ => Some(&tops),
        };
        match branches {
            Some(branches) if common * own.len() > DILUTION * keys + 1024 => {
                pending.extend(branches.iter().map(|&top| vec![top]))
            }
            _ => {
                let (searched, times) = choose_searched(inputs, own.into_iter().filter(|&input| free[input]).collect());
                partitions.push(Partition { nodes: with_ancestors(job, &tops, below), searched, times });
            }
        }
    }
    partitions
}

fn depth_first(job: &Job, tops: &[usize]) -> Vec<usize> {
    let (mut order, mut stack) = (Vec::new(), tops.iter().rev().copied().collect::<Vec<_>>());
    while let Some(node) = stack.pop() {
        order.push(node);
        stack.extend(job.children[node].iter().rev());
    }
    order
}

fn with_ancestors(job: &Job, tops: &[usize], below: Vec<usize>) -> Vec<usize> {
    let rig = &job.asset.rig;
    let mut above: Vec<usize> = tops.iter().flat_map(|&top| rig.lineage(top).skip(1)).collect();
    above.sort_unstable();
    above.dedup();
    above.extend(below);
    above
}

/// The tracks that are worth one list of times, in slot order, and that list.
fn choose_searched(inputs: &[LinearTrack], mut searched: Vec<usize>) -> (Vec<usize>, Vec<f64>) {
    let keys = |input: usize| inputs[input].times.len();
    let times_of = |searched: &[usize]| merge_times(searched.iter().map(|&input| &inputs[input].times[..]));
    searched.sort_unstable();
    // The loop would spread a jump or a step in one track to the others, so those keep their own times.
    searched.retain(|&input| !inputs[input].jumps());
    let stepped_keys: usize = searched.iter().filter(|&&input| inputs[input].stepped).map(|&input| keys(input)).sum();
    let stepped = 2 * stepped_keys > searched.iter().map(|&input| keys(input)).sum();
    searched.retain(|&input| inputs[input].stepped == stepped);
    let Some(longest) = searched.iter().copied().max_by_key(|&input| keys(input)) else {
        return (searched, Vec::new());
    };

    searched.retain(|&input| keys(input) * DILUTION >= keys(longest));
    if stepped {
        searched.retain(|&input| inputs[input].times == inputs[longest].times);
    } else if times_of(&searched).len() > keys(longest) * 2 {
        let has = |time: &f64| inputs[longest].times.binary_search_by(|key| key.total_cmp(time)).is_ok();
        searched.retain(|&input| inputs[input].times.iter().all(has));
    }
    let times = times_of(&searched);
    (searched, times)
}
