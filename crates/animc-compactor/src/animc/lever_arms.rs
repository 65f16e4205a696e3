//! How far a change in each local value can move the followed points, bounded from the rig's lengths alone.

use animc_core::Clip;
use animc_format::codec::Property;
use glam::DVec3;

use super::Job;

#[derive(Clone, Copy)]
struct LeverArm {
    /// The largest size of each of its own scale factors.
    scale: DVec3,
    /// The most that its parents enlarge it.
    above: f64,
    /// The distance to the farthest followed point below it.
    lever_arm: f64,
    /// The tightest tolerance at or below it.
    tolerance: f64,
}

pub(super) struct LeverArms(Vec<LeverArm>);

impl LeverArms {
    pub fn of(job: &Job, clip: &Clip) -> Self {
        let (nodes, shell) = (&job.asset.rig.nodes, job.options.shell.metres());
        let mut all: Vec<LeverArm> = Vec::with_capacity(nodes.len());
        let mut offsets = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            let tracks = clip.tracks.get(&index);
            let largest = |curve: Option<&animc_core::Curve<DVec3>>, rest: DVec3| {
                curve.map_or(rest.abs(), |curve| {
                    curve.values.iter().fold(DVec3::ZERO, |most, value| most.max(value.abs()))
                })
            };
            // What is scaled away for a whole clip still needs sensible values, for when it is mixed with another.
            let scale = largest(tracks.and_then(|tracks| tracks.scale.as_ref()), node.rest.scale);
            let scale = scale.map(|factor| if factor > 1e-9 { factor } else { 1.0 });
            let above = node.parent.map_or(1.0, |parent| all[parent].above * all[parent].scale.max_element());
            let offset = largest(tracks.and_then(|tracks| tracks.translation.as_ref()), node.rest.translation);
            offsets.push(above * offset.length());
            all.push(LeverArm { scale, above, lever_arm: shell, tolerance: job.tolerances[index] });
        }
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                all[parent].lever_arm = all[parent].lever_arm.max(offsets[index] + all[index].lever_arm);
                all[parent].tolerance = all[parent].tolerance.min(all[index].tolerance);
            }
        }
        Self(all)
    }

    /// The change along each axis that would by itself use up the whole tolerance.
    pub fn allowance(&self, node: usize, property: Property) -> DVec3 {
        let LeverArm { scale, above, lever_arm, tolerance } = self.0[node];
        let allowance = match property {
            Property::Rotation => DVec3::splat((tolerance / lever_arm).min(0.2)),
            Property::Scale => scale * (tolerance / lever_arm).min(0.2),
            _ => DVec3::splat(tolerance / above),
        };
        allowance.max(DVec3::splat(1e-15)).min(DVec3::splat(1e9))
    }
}
