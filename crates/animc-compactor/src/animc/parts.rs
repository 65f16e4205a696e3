//! Cuts a clip into parts that can be searched and judged alone, so that unrelated key times never multiply.

use std::collections::BTreeMap;

use animc_core::merge_times;

use super::Job;
use super::lanes::Lane;

/// How many times more keys a common list of times may make of the lanes' own.
const DILUTION: usize = 4;

pub(super) struct Part {
    /// The nodes above the part, from the root down, and then its own, depth first.
    pub nodes: Vec<usize>,
    /// The lanes that are searched together under the closed loop, as indices.
    pub led: Vec<usize>,
    /// Their key times.
    pub times: Vec<f64>,
}

/// `free` says which lanes may be led; the others are shared, or no part of the pose.
pub(super) fn cut(job: &Job, clip: usize, lanes: &[Lane], free: &[bool]) -> Vec<Part> {
    let rig = &job.asset.rig;
    let mut moving: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, lane) in lanes.iter().enumerate().filter(|(_, lane)| lane.moves() && lane.poses()) {
        moving.entry(lane.node).or_default().push(index);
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

    let mut parts = Vec::new();
    let mut pending = if tops.is_empty() { Vec::new() } else { vec![tops] };
    while let Some(tops) = pending.pop() {
        let below = depth_first(job, &tops);
        let own: Vec<usize> = below.iter().filter_map(|node| moving.get(node)).flatten().copied().collect();
        let keys: usize = own.iter().map(|&lane| lanes[lane].times.len()).sum();
        let common = merge_times(own.iter().map(|&lane| &lanes[lane].times[..])).len();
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
                let (led, times) = choose_led(lanes, own.into_iter().filter(|&lane| free[lane]).collect());
                parts.push(Part { nodes: with_ancestors(job, &tops, below), led, times });
            }
        }
    }
    parts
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

/// The lanes that are worth one list of times, in slot order, and that list.
fn choose_led(lanes: &[Lane], mut led: Vec<usize>) -> (Vec<usize>, Vec<f64>) {
    let keys = |lane: usize| lanes[lane].times.len();
    let times_of = |led: &[usize]| merge_times(led.iter().map(|&lane| &lanes[lane].times[..]));
    led.sort_unstable();
    // The loop would spread a jump or a step in one lane to the others, so those keep their own times.
    led.retain(|&lane| !lanes[lane].jumps());
    let stepped_keys: usize = led.iter().filter(|&&lane| lanes[lane].stepped).map(|&lane| keys(lane)).sum();
    let stepped = 2 * stepped_keys > led.iter().map(|&lane| keys(lane)).sum();
    led.retain(|&lane| lanes[lane].stepped == stepped);
    let Some(longest) = led.iter().copied().max_by_key(|&lane| keys(lane)) else { return (led, Vec::new()) };

    led.retain(|&lane| keys(lane) * DILUTION >= keys(longest));
    if stepped {
        led.retain(|&lane| lanes[lane].times == lanes[longest].times);
    } else if times_of(&led).len() > keys(longest) * 2 {
        let has = |time: &f64| lanes[longest].times.binary_search_by(|key| key.total_cmp(time)).is_ok();
        led.retain(|&lane| lanes[lane].times.iter().all(has));
    }
    let times = times_of(&led);
    (led, times)
}
