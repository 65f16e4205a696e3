//! The view of a clip's cameras on each tick, in the terms of both editions: a position, a yaw and a pitch.

use std::collections::BTreeSet;

use animc_core::{Clip, Diagnostic, EventKind, Rig, Role, Validated};
use animc_display::Ticks;
use animc_files::warning_listing;
use glam::{DAffine3, DVec3};

/// The roll from which its loss is worth a warning, in degrees.
const NOTICED_ROLL: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// In the model's space.
    pub position: DVec3,
    /// In degrees: 0 looks along +Z and 90 along -X. It runs on past a whole turn, never jumping by one.
    pub yaw: f64,
    /// In degrees, positive downwards.
    pub pitch: f64,
    /// The focal length in mm.
    pub lens: Option<f64>,
    /// Whether the view jumps here from the tick before.
    pub cut: bool,
}

/// A view for every tick of each clip; no clips if the rig has no camera.
pub fn of_clips(asset: &Validated, can_zoom: bool, warnings: &mut Vec<Diagnostic>) -> Vec<Vec<View>> {
    let Some(first) = asset.rig.nodes.iter().position(|node| node.role == Role::Camera) else { return Vec::new() };
    let (mut rolled, mut zoomed) = (BTreeSet::new(), BTreeSet::new());
    let mut paths = Vec::new();
    for clip in &asset.clips {
        let mut views: Vec<View> = Vec::new();
        for (camera, time, cut) in shots(&asset.rig, clip, first) {
            let locals = asset.rig.lineage(camera).map(|node| clip.local(&asset.rig, node, time).to_affine());
            let world = locals.fold(DAffine3::IDENTITY, |below, local| local * below);
            let last = views.last();
            let (yaw, pitch, roll) = camera_to_angles(&world, last.map_or(0.0, |view| view.yaw));
            let lens = clip.scalar(&asset.rig, camera, "lens", time);
            rolled.extend((roll > NOTICED_ROLL).then_some(camera));
            zoomed.extend(last.is_some_and(|view| view.lens != lens && !can_zoom).then_some(camera));
            views.push(View { position: world.translation, yaw, pitch, lens, cut });
        }
        paths.push(views);
    }
    let labels = |nodes: BTreeSet<usize>| nodes.into_iter().map(|node| asset.rig.label(node));
    warnings.extend(warning_listing(labels(rolled), "the game's camera cannot roll, so these are played level"));
    warnings
        .extend(warning_listing(labels(zoomed), "a data pack cannot change the field of view, so these do not zoom"));
    paths
}

/// For each tick: the camera in use, the time, and whether it is a cut. `camera` is used until an event names another.
fn shots(rig: &Rig, clip: &Clip, mut camera: usize) -> Vec<(usize, f64, bool)> {
    let ticks = Ticks::of(clip);
    let cuts = clip.events.iter().filter(|event| event.kind == EventKind::Camera);
    let mut cuts = cuts.filter_map(|event| Some((ticks.reaching(event.time), event.locator?))).peekable();
    let jumps_of = |camera: usize| -> BTreeSet<u32> {
        let tracks = rig.lineage(camera).filter_map(|node| clip.tracks.get(&node));
        tracks.flat_map(|tracks| tracks.jump_times()).map(|time| ticks.reaching(time)).collect()
    };
    let mut jumps = jumps_of(camera);
    let shot = |tick: u32| {
        let before = camera;
        while let Some((_, next)) = cuts.next_if(|&(at, _)| at <= tick) {
            camera = next;
        }
        if camera != before {
            jumps = jumps_of(camera);
        }
        (camera, ticks.time(tick), tick == 0 || camera != before || jumps.contains(&tick))
    };
    (0..=ticks.last()).map(shot).collect()
}

/// The yaw nearest to `near_yaw`, the pitch and the size of the roll, in degrees, of a camera that looks along its -Z.
fn camera_to_angles(world: &DAffine3, near_yaw: f64) -> (f64, f64, f64) {
    let forward = (-world.matrix3.z_axis).normalize_or(DVec3::Z);
    let up = world.matrix3.y_axis.normalize_or(DVec3::Y);
    let level = libm::hypot(forward.x, forward.z);
    // Straight up or down, only the top of the picture tells the heading.
    let heading = if level > 1e-4 { forward } else { up * -forward.y };
    let yaw = libm::atan2(-heading.x, heading.z);
    let level_up = DVec3::new(-libm::cos(yaw), 0.0, -libm::sin(yaw)).cross(forward);
    let yaw = yaw.to_degrees();
    let roll = libm::atan2(level_up.cross(up).dot(forward).abs(), level_up.dot(up));
    (yaw + ((near_yaw - yaw) / 360.0).round() * 360.0, libm::atan2(-forward.y, level).to_degrees(), roll.to_degrees())
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, EulerRot};

    use super::*;

    #[test]
    fn angles_come_back_at_the_poles_too() {
        for (yaw, pitch, roll) in [(0.0, 0.0, 0.0), (200.0, 30.0, 5.0), (70.0, 90.0, 0.0), (-70.0, -90.0, 0.0)] {
            let [y, x, z] = [180.0 - yaw, -pitch, roll].map(f64::to_radians);
            let found = camera_to_angles(&DAffine3::from_quat(DQuat::from_euler(EulerRot::YXZ, y, x, z)), yaw + 100.0);
            assert!(DVec3::from(found).abs_diff_eq(DVec3::new(yaw, pitch, roll), 1e-9), "{found:?}");
        }
    }
}
