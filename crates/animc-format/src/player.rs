//! Poses and events of a decoded clip.

use std::sync::Arc;

use animc_core::{Event, JUMP_LEAD, LoopMode, Transform, slerp};
use glam::{DAffine3, DQuat, DVec4, Vec4Swizzles};

use crate::ClipInfo;
use crate::codec::{ClipTracks, Keys, Property, RestPose};

/// The tracks that share one list of key times, sorted by what they drive. Each is a node and a column of `keys`.
#[derive(Debug)]
struct TrackGroup {
    keys: Arc<Keys>,
    translations: Vec<(usize, usize)>,
    rotations: Vec<(usize, usize)>,
    scales: Vec<(usize, usize)>,
}

/// One clip, ready to play. No method allocates, and times count from the clip's start.
///
/// Times outside the clip give its first or last pose; pass them through [`Self::wrap`] to follow its loop mode. Pose
/// buffers hold one entry for each node of the rig.
#[derive(Debug)]
pub struct DecodedClip {
    skeleton: Arc<RestPose>,
    info: ClipInfo,
    motion: ClipTracks,
    /// The rest pose with the clip's constant tracks applied.
    still: Vec<Transform>,
    track_groups: Vec<TrackGroup>,
}

impl DecodedClip {
    pub(crate) fn new(skeleton: Arc<RestPose>, info: ClipInfo, motion: ClipTracks) -> Self {
        let mut still: Vec<Transform> = skeleton.rig.nodes.iter().map(|node| node.rest).collect();
        let mut bindings: Vec<_> = motion.bindings.iter().collect();
        bindings.sort_by_key(|binding| Arc::as_ptr(&binding.keys));
        let mut track_groups = Vec::new();
        for sharing in bindings.chunk_by(|a, b| Arc::ptr_eq(&a.keys, &b.keys)) {
            let driving = |property| {
                let matching = sharing.iter().filter(|binding| binding.property == property);
                matching.map(|binding| (binding.node, binding.column)).collect()
            };
            let track_group = TrackGroup {
                keys: Arc::clone(&sharing[0].keys),
                translations: driving(Property::Translation),
                rotations: driving(Property::Rotation),
                scales: driving(Property::Scale),
            };
            if track_group.keys.times.len() == 1 {
                track_group.apply(0.0, &mut still);
            } else {
                track_groups.push(track_group);
            }
        }
        Self { skeleton, info, motion, still, track_groups }
    }

    /// The clip's name, length, loop mode and events.
    pub fn info(&self) -> &ClipInfo {
        &self.info
    }

    /// Where the clip is after it has played for `elapsed` seconds: wrapped if it loops, else clamped.
    pub fn wrap(&self, elapsed: f64) -> f64 {
        if self.loops() { elapsed.rem_euclid(self.info.duration) } else { elapsed.clamp(0.0, self.info.duration) }
    }

    /// Writes each node's transform in its parent's space.
    ///
    /// # Panics
    /// If `pose` does not have one entry for each node.
    pub fn sample_local(&self, time: f64, pose: &mut [Transform]) {
        pose.copy_from_slice(&self.still);
        let time = self.clock(time);
        self.track_groups.iter().for_each(|track_group| track_group.apply(time, pose));
    }

    /// Writes each node's matrix in the rig's space. Visibility does not enter it.
    ///
    /// # Panics
    /// If `pose` does not have one entry for each node.
    pub fn sample_world(&self, time: f64, pose: &mut [DAffine3]) {
        assert_eq!(pose.len(), self.still.len(), "the pose needs one entry for each node");
        // A local transform is ten numbers and a matrix twelve, so the buffer serves as its own scratch space.
        for (matrix, transform) in pose.iter_mut().zip(&self.still) {
            *matrix = park(transform);
        }
        let time = self.clock(time);
        self.track_groups.iter().for_each(|track_group| track_group.apply(time, pose));
        for (index, node) in self.skeleton.rig.nodes.iter().enumerate() {
            let local = unpark(&pose[index]).to_affine();
            pose[index] = node.parent.map_or(local, |parent| pose[parent] * local);
        }
    }

    /// Writes whether each node itself is switched on. A node shows only if all above it are on too.
    ///
    /// # Panics
    /// If `visible` does not have one entry for each node.
    pub fn sample_visibility(&self, time: f64, visible: &mut [bool]) {
        assert_eq!(visible.len(), self.still.len(), "the buffer needs one entry for each node");
        visible.iter_mut().zip(&self.skeleton.rig.nodes).for_each(|(visible, node)| *visible = node.visible);
        for binding in self.motion.bindings.iter().filter(|binding| binding.property == Property::Visibility) {
            visible[binding.node] = binding.keys.rows_at(self.clock(time)).0[binding.column].x > 0.5;
        }
    }

    /// A named scalar of a node, such as `lens` or `weight.0`, if it has a track or a rest value.
    pub fn scalar(&self, node: usize, name: &str, time: f64) -> Option<f64> {
        let number = self.skeleton.scalar_names.binary_search_by(|other| other.as_str().cmp(name)).ok()?;
        let Some(binding) = self.motion.find(node, Property::Scalar(number)) else {
            return self.skeleton.rig.nodes.get(node)?.scalars.get(name).copied();
        };
        let (from, to, fraction) = binding.keys.rows_at(self.clock(time));
        Some(from[binding.column].lerp(to[binding.column], fraction).x)
    }

    /// Whether the clip has a track for the node's translation, rotation or scale.
    pub fn moves(&self, node: usize) -> bool {
        let mut transform = [Property::Translation, Property::Rotation, Property::Scale].into_iter();
        transform.any(|property| self.motion.find(node, property).is_some())
    }

    /// The events from `from` up to but not including `to`, in order. Both are seconds of play, not wrapped: a clip
    /// that loops gives its events once for each pass. So calls for one tick after another give each event once.
    pub fn events_between(&self, from: f64, to: f64) -> impl Iterator<Item = &Event> {
        let ClipInfo { start, duration, events, .. } = &self.info;
        // An event at the very end of a pass belongs to it, so the pass before `from` counts too.
        let passes = match (self.loops(), events.is_empty()) {
            (true, false) => ((from / duration) as u64).saturating_sub(1)..=(to / duration) as u64,
            _ => 0..=0,
        };
        passes.flat_map(move |pass| {
            let before =
                |time: f64| events.partition_point(|event| pass as f64 * duration + (event.time - start) < time);
            events.get(before(from)..before(to)).unwrap_or_default()
        })
    }

    fn loops(&self) -> bool {
        self.info.looping == LoopMode::Loop && self.info.duration > JUMP_LEAD
    }

    fn clock(&self, time: f64) -> f64 {
        self.info.start + time.clamp(0.0, self.info.duration)
    }
}

/// A place that holds a local transform while tracks are written into it.
trait Parked {
    fn set_translation(&mut self, value: DVec4);
    fn set_rotation(&mut self, value: DQuat);
    fn set_scale(&mut self, value: DVec4);
}

impl Parked for Transform {
    fn set_translation(&mut self, value: DVec4) {
        self.translation = value.xyz();
    }

    fn set_rotation(&mut self, value: DQuat) {
        self.rotation = value;
    }

    fn set_scale(&mut self, value: DVec4) {
        self.scale = value.xyz();
    }
}

fn park(transform: &Transform) -> DAffine3 {
    let Transform { translation, rotation, scale } = *transform;
    DAffine3::from_cols(rotation.xyz(), glam::DVec3::splat(rotation.w), scale, translation)
}

fn unpark(parked: &DAffine3) -> Transform {
    let rotation = DQuat::from_vec4(parked.matrix3.x_axis.extend(parked.matrix3.y_axis.x));
    Transform { translation: parked.translation, rotation, scale: parked.matrix3.z_axis }
}

impl Parked for DAffine3 {
    fn set_translation(&mut self, value: DVec4) {
        self.translation = value.xyz();
    }

    fn set_rotation(&mut self, value: DQuat) {
        (self.matrix3.x_axis, self.matrix3.y_axis.x) = (value.xyz(), value.w);
    }

    fn set_scale(&mut self, value: DVec4) {
        self.matrix3.z_axis = value.xyz();
    }
}

impl TrackGroup {
    #[inline]
    fn apply(&self, time: f64, pose: &mut [impl Parked]) {
        let (from, to, fraction) = self.keys.rows_at(time);
        let between = |column: usize| from[column] + (to[column] - from[column]) * fraction;
        for &(node, column) in &self.translations {
            pose[node].set_translation(between(column));
        }
        for &(node, column) in &self.rotations {
            pose[node].set_rotation(slerp(DQuat::from_vec4(from[column]), DQuat::from_vec4(to[column]), fraction));
        }
        for &(node, column) in &self.scales {
            pose[node].set_scale(between(column));
        }
    }
}
