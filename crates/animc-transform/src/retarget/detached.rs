//! Drawn bones that hang outside the body, as feet that were IK targets do. Without a partner, each goes with its limb.

use animc_core::{Clip, Result};

use super::figure::Figure;
use super::sampling::{Pose, bake, moments};
use super::similarity::leader;

/// How far a bone may rest from the tip of a limb, as a share of the rig's size.
const NEAR: f64 = 0.05;

/// Gives each detached branch of the target the tracks that keep it on its limb.
pub(super) fn carry(target: &Figure, nodes: &[Option<usize>], clip: &mut Clip) -> Result<()> {
    let size = target.size();
    let mut carried = Vec::new();
    let mut keyed = vec![false; target.len()];
    for node in (0..target.len()).filter(|&node| is_detached(target, nodes, node)) {
        let Some(limb) = nearest_limb(target, nodes, node, size) else { continue };
        carried.push((node, limb));
        // Its own tracks depend on how the nodes above it move.
        target.rig.lineage(node).for_each(|link| keyed[link] = true);
    }
    if carried.is_empty() {
        return Ok(());
    }
    let moments = moments(target, clip, target.len())?;
    let times: Vec<f64> = moments.iter().map(|moment| moment.time).collect();
    let poses = moments.iter().map(|&moment| {
        let mut pose = Pose::of(target, clip, moment, false);
        for &(node, limb) in &carried {
            pose.rotations[node] = pose.rotations[limb];
            pose.positions[node] = pose.carry(target, limb, target.position(node));
        }
        pose
    });
    let mut baked = clip.clone();
    bake(target, &keyed, &times, poses, &mut baked);
    for (node, _) in carried {
        clip.tracks.extend(baked.tracks.remove_entry(&node));
    }
    Ok(())
}

/// Whether a drawn bone starts a branch that has no partner, and hangs on no bone with a surface.
fn is_detached(target: &Figure, nodes: &[Option<usize>], node: usize) -> bool {
    let has_surface = |link: usize| target.is_joint[link] && !target.surface[link].is_empty();
    has_surface(node)
        && !target.rig.lineage(node).skip(1).any(has_surface)
        && !(0..target.len()).any(|other| nodes[other].is_some() && target.is_under(other, node))
}

/// The last bone of the driven limb at whose tip a node rests.
fn nearest_limb(target: &Figure, nodes: &[Option<usize>], node: usize, size: f64) -> Option<usize> {
    let mut nearest = None;
    let mut least = NEAR * size;
    for last in (0..target.len()).filter(|&last| target.is_joint[last] && target.deforms[last]) {
        let start = target.position(last);
        let children = &target.children[last];
        let driver = nodes[last].map(|_| last).or_else(|| leader(target, nodes, last));
        if start.x.abs() < 0.01 * size
            || children.iter().any(|&child| target.is_joint[child] && target.deforms[child])
            || driver.is_none_or(|driver| target.is_under(node, driver))
        {
            continue;
        }
        let mut points = target.surface[last].clone();
        points.extend(children.iter().map(|&child| target.position(child)));
        let reach = points.iter().map(|point| point.distance(start)).fold(0.0, f64::max);
        for tip in points.iter().filter(|point| point.distance(start) > 0.75 * reach) {
            let distance = tip.distance(target.position(node));
            if distance < least {
                least = distance;
                nearest = Some(last);
            }
        }
    }
    nearest
}
