//! Open-loop quantisation, for the tracks that the search does not take.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use animc_core::Result;
use animc_format::codec::{Group, Property};
use glam::DVec3;

use super::analysis::{CONSTANT_STEP, Draft};
use super::linear_track::LinearTrack;
use super::{Job, quantise};

/// Quantises tracks with no look at the pose, to within about `share` of the tolerance. It gives the group of
/// constants and then one for each list of times, and which tracks each holds.
pub(super) fn plain_groups(
    job: &Job,
    inputs: &[&LinearTrack],
    frame_rate: Option<f64>,
    share: f64,
) -> Result<(Vec<Group>, Vec<Vec<usize>>)> {
    let mut members: Vec<Vec<usize>> = vec![Vec::new()];
    let mut group_of: HashMap<_, usize> = HashMap::new();
    for (index, input) in inputs.iter().enumerate() {
        let clock = || (input.stepped, input.times.iter().map(|time| time.to_bits()).collect::<Vec<_>>());
        let group = if input.moves() { *group_of.entry(clock()).or_insert(members.len()) } else { 0 };
        members.resize_with(members.len().max(group + 1), Vec::new);
        members[group].push(index);
    }

    let chains = chain_lengths(job, inputs);
    let quantise = |(index, members): (usize, &Vec<usize>)| {
        let times = if index == 0 { &[0.0][..] } else { &inputs[members[0]].times };
        let mut draft = Draft::new(job, members.iter().map(|&member| inputs[member]).collect(), times, frame_rate)?;
        for (track, input) in members.iter().map(|&member| inputs[member]).enumerate() {
            let steps = match input.property {
                Property::Visibility => DVec3::splat(0.5),
                Property::Scalar(_) => input.allowance * 1.6,
                _ if !input.moves() => input.allowance * CONSTANT_STEP,
                // Errors along a chain add up as a random walk does.
                _ => input.allowance * share / f64::from(chains[&input.node]).sqrt(),
            };
            draft.set_steps(track, steps);
        }
        draft.choose_prediction(job);
        quantise::open_loop(job, &mut draft);
        Ok(draft.group)
    };
    Ok((members.iter().enumerate().map(quantise).collect::<Result<_>>()?, members))
}

/// For each node with a moving track, the most such slots on one chain through it.
fn chain_lengths(job: &Job, inputs: &[&LinearTrack]) -> BTreeMap<usize, u32> {
    let slots: BTreeSet<usize> =
        inputs.iter().filter(|input| input.moves() && input.poses()).map(|input| input.slot).collect();
    let mut depths: BTreeMap<usize, u32> = BTreeMap::new();
    slots.into_iter().for_each(|slot| *depths.entry(job.slots[slot].node).or_default() += 1);
    let above = |node: usize| job.asset.rig.lineage(node).skip(1).find(|above| depths.contains_key(above));
    let links: Vec<(usize, usize)> = depths.keys().filter_map(|&node| Some((node, above(node)?))).collect();
    for &(node, above) in &links {
        depths.insert(node, depths[&node] + depths[&above]);
    }
    for &(node, above) in links.iter().rev() {
        depths.insert(above, depths[&node].max(depths[&above]));
    }
    depths
}
