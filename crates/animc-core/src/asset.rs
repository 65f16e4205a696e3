//! A whole asset, and the invariants that writers rely on.

use std::ops::Deref;

use glam::DQuat;

use crate::limits::{
    MAX_CLIPS, MAX_CUBES, MAX_DEPTH, MAX_KEYS, MAX_MAGNITUDE, MAX_NODES, MAX_SCALAR_NAME_BYTES, MAX_SECONDS,
    MAX_TEXTURE_SIDE,
};
use crate::{Clip, Curve, Diagnostic, Interpolation, KeyValue, Model, Result, Rig, Tracks};

/// A rig with its clips, open to any edit. [`Asset::validate`] turns it into what writers take.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Asset {
    /// The nodes.
    pub rig: Rig,
    /// In the order of the source.
    pub clips: Vec<Clip>,
    /// The boxes and their texture, where the source has a look and it was asked for.
    pub model: Option<Model>,
}

/// An [`Asset`] whose indices are in range, whose parents come first, whose numbers are finite, whose rotations are
/// unit and whose times rise, all within [`crate::limits`].
#[derive(Clone, Debug, PartialEq)]
pub struct Validated(Asset);

impl Validated {
    /// The asset, to be edited and validated again.
    pub fn into_inner(self) -> Asset {
        self.0
    }
}

impl Deref for Validated {
    type Target = Asset;

    fn deref(&self) -> &Asset {
        &self.0
    }
}

impl Asset {
    /// An asset with no model.
    pub fn new(rig: Rig, clips: Vec<Clip>) -> Self {
        Self { rig, clips, model: None }
    }

    /// A clip's name for messages; `#index` where it has none.
    pub fn clip_label(&self, clip: usize) -> String {
        match self.clips.get(clip) {
            Some(found) if !found.name.is_empty() => found.name.clone(),
            _ => format!("#{clip}"),
        }
    }

    /// Checks the invariants. On the way it normalises rotations, sorts events and drops empty [`Tracks`].
    ///
    /// # Errors
    /// The first invariant that is broken, with the code `hierarchy`, `not-finite`, `key-order`, `structure` or `limit`.
    pub fn validate(mut self) -> Result<Validated> {
        at_most(self.rig.nodes.len(), MAX_NODES, "nodes")?;
        at_most(self.clips.len(), MAX_CLIPS, "clips")?;
        at_most(self.clips.iter().map(Clip::key_count).sum(), MAX_KEYS, "keys")?;
        check_rig(&mut self.rig)?;
        for index in 0..self.clips.len() {
            check_clip(&mut self.clips[index], &self.rig)
                .map_err(|error| error.about(format_args!("clip {:?}", self.clip_label(index))))?;
        }
        if let Some(model) = &mut self.model {
            check_model(model, self.rig.nodes.len()).map_err(|error| error.about("model"))?;
        }
        Ok(Validated(self))
    }
}

fn fault(code: &'static str, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(message).with_code(code).with_cure("mend it in the program that made the file, and export again")
}

fn at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        let message = format!("{count} {what} are more than the limit of {limit}");
        return Err(fault("limit", message).with_cure("split the asset into several files"));
    }
    Ok(())
}

fn check_scalar_name(name: &str) -> Result<()> {
    at_most(name.len(), MAX_SCALAR_NAME_BYTES, "bytes in a scalar's name")
        .map_err(|error| error.with_cure("shorten it"))
}

fn in_range(value: impl KeyValue) -> bool {
    value.magnitude() <= MAX_MAGNITUDE
}

fn check_value(value: impl KeyValue, what: &str) -> Result<()> {
    if in_range(value) {
        return Ok(());
    }
    Err(fault("not-finite", format!("{what} holds {:e}, not a number within {MAX_MAGNITUDE:e}", value.magnitude())))
}

fn check_time(time: f64, what: &str) -> Result<()> {
    if time.abs() <= MAX_SECONDS {
        return Ok(());
    }
    let code = if time.is_finite() { "limit" } else { "not-finite" };
    let message = format!("{what} is at {time:e} s, not within {MAX_SECONDS} s of 0");
    Err(fault(code, message).with_cure("give times in seconds, and split a clip that is longer"))
}

fn check_node(node: usize, count: usize, what: &str) -> Result<()> {
    if node >= count {
        return Err(fault("hierarchy", format!("{what} names node {node}, but the rig has {count} nodes")));
    }
    Ok(())
}

fn normalise(rotation: &mut DQuat) -> Result<()> {
    let square = rotation.length_squared();
    if square < 1e-12 {
        return Err(fault("not-finite", "a quaternion of length 0 is no rotation"));
    }
    // Leaving unit ones alone makes validating twice change no bit.
    if (square - 1.0).abs() > 1e-14 {
        *rotation = rotation.normalize();
    }
    Ok(())
}

fn check_rig(rig: &mut Rig) -> Result<()> {
    let mut depths: Vec<usize> = Vec::with_capacity(rig.nodes.len());
    for index in 0..rig.nodes.len() {
        let node = &mut rig.nodes[index];
        let mut check = || {
            if node.parent.is_some_and(|parent| parent >= index) {
                return Err(fault("hierarchy", "its parent does not come before it"));
            }
            let depth = node.parent.map_or(1, |parent| depths[parent] + 1);
            depths.push(depth);
            at_most(depth, MAX_DEPTH, "levels of parents")?;
            check_value(node.rest.translation, "its rest translation")?;
            check_value(node.rest.rotation, "its rest rotation")?;
            check_value(node.rest.scale, "its rest scale")?;
            node.scalars.iter().try_for_each(|(name, &value)| check_value(value, name))?;
            node.scalars.keys().try_for_each(|name| check_scalar_name(name))?;
            normalise(&mut node.rest.rotation)
        };
        check().map_err(|error| error.about(format_args!("node {:?}", rig.label(index))))?;
    }
    Ok(())
}

fn check_clip(clip: &mut Clip, rig: &Rig) -> Result<()> {
    check_time(clip.start, "its start")?;
    check_time(clip.end(), "its end")?;
    if clip.duration < 0.0 {
        return Err(fault("key-order", format!("its duration is {} s, below 0", clip.duration)));
    }
    if let Some(rate) = clip.frame_rate.filter(|rate| !(1e-3..=1e6).contains(rate)) {
        return Err(fault("not-finite", format!("its frame rate is {rate}, not between 0.001 and 1,000,000")));
    }
    clip.tracks.retain(|_, tracks| !tracks.is_empty());
    for (&node, tracks) in &mut clip.tracks {
        check_node(node, rig.nodes.len(), "a track")?;
        check_tracks(tracks).map_err(|error| error.about(format_args!("node {:?}", rig.label(node))))?;
    }
    for event in &clip.events {
        check_time(event.time, "an event")?;
        event.locator.map_or(Ok(()), |node| check_node(node, rig.nodes.len(), "an event"))?;
    }
    clip.events.sort_by(|a, b| a.time.total_cmp(&b.time));
    Ok(())
}

fn check_tracks(tracks: &mut Tracks) -> Result<()> {
    tracks.translation.iter().try_for_each(|curve| check_curve(curve, "translation"))?;
    tracks.scale.iter().try_for_each(|curve| check_curve(curve, "scale"))?;
    tracks.scalars.iter().try_for_each(|(name, curve)| check_curve(curve, name))?;
    tracks.scalars.keys().try_for_each(|name| check_scalar_name(name))?;
    if let Some(curve) = &mut tracks.visibility {
        curve.interpolation = Interpolation::Step;
        check_curve(curve, "visibility")?;
    }
    if let Some(curve) = &mut tracks.rotation {
        check_curve(curve, "rotation")?;
        for (key, value) in curve.values.iter_mut().enumerate() {
            normalise(value).map_err(|error| error.about(format_args!("rotation key {key}")))?;
        }
    }
    Ok(())
}

fn check_curve<T: KeyValue>(curve: &Curve<T>, what: &str) -> Result<()> {
    let (times, count) = (&curve.times, curve.times.len());
    let tangents = match &curve.interpolation {
        Interpolation::Cubic(tangents) => Some(tangents),
        _ => None,
    };
    if count == 0 || curve.values.len() != count || tangents.is_some_and(|tangents| tangents.len() != count) {
        return Err(fault("structure", format!("{what} has {count} times and {} values", curve.values.len())));
    }
    for (key, (&time, &value)) in times.iter().zip(&curve.values).enumerate() {
        if !(time.abs() <= MAX_SECONDS && in_range(value)) {
            check_time(time, &format!("{what} key {key}"))?;
            check_value(value, &format!("{what} key {key}"))?;
        }
        if key > 0 && (time < times[key - 1] || (key > 1 && time == times[key - 2])) {
            return Err(fault("key-order", format!("{what} key {key} at {time} s is not after {} s", times[key - 1])));
        }
    }
    let mut slopes = tangents.into_iter().flatten().flat_map(|key| [key.arrive, key.leave]);
    slopes.try_for_each(|slope| check_value(slope, "a tangent").map_err(|error| error.about(what)))
}

fn check_model(model: &mut Model, nodes: usize) -> Result<()> {
    at_most(model.cubes.len(), MAX_CUBES, "boxes")?;
    let (width, height) = (model.texture.width, model.texture.height);
    at_most(width.max(height) as usize, MAX_TEXTURE_SIDE as usize, "texels along a side")?;
    if width == 0 || height == 0 || model.texture.rgba.len() != width as usize * height as usize * 4 {
        return Err(fault("structure", format!("its texture does not hold {width} x {height} texels")));
    }
    model.deformers.iter().try_for_each(|&node| check_node(node, nodes, "a deformer"))?;
    for cube in &mut model.cubes {
        check_node(cube.node, nodes, "a box")?;
        check_value(cube.center, "a box's middle")?;
        check_value(cube.size, "a box's size")?;
        check_value(cube.rotation, "a box's rotation")?;
        normalise(&mut cube.rotation)?;
        if cube.size.min_element() < 0.0 {
            return Err(fault("structure", "a box has a negative size"));
        }
        let mut corners = cube.faces.iter().flatten().flat_map(|face| face.uv);
        corners.try_for_each(|uv| check_value(uv.extend(0.0), "a box's UV"))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::Node;

    fn moving(times: Vec<f64>, x: f64) -> Asset {
        let mut clip = Clip::new("hop");
        let values = vec![DVec3::X * x; times.len()];
        clip.tracks_mut(0).translation = Some(Curve::linear(times, values));
        Asset::new(Rig::new(vec![Node::new("ball", None)]), vec![clip])
    }

    #[test]
    fn faults_name_the_clip_the_node_and_the_key() {
        let error = moving(vec![0.0, 0.54, 0.5], 1.0).validate().unwrap_err();
        assert_eq!(error.message(), "clip \"hop\": node \"ball\": translation key 2 at 0.5 s is not after 0.54 s");
    }

    #[test]
    fn each_kind_of_fault_has_its_code() {
        let code = |asset: Asset| asset.validate().err().and_then(|error| error.code());
        assert_eq!(code(moving(vec![0.0, 1.0, 1.0], 1.0)), None);
        assert_eq!(code(moving(vec![1.0, 1.0, 1.0], 1.0)), Some("key-order"));
        assert_eq!(code(moving(vec![0.0], f64::NAN)), Some("not-finite"));
        assert_eq!(code(moving(vec![1e9], 1.0)), Some("limit"));
        assert_eq!(code(moving(vec![], 1.0)), Some("structure"));
        assert_eq!(code(Asset::new(Rig::new(vec![Node::new("loop", Some(0))]), vec![])), Some("hierarchy"));
    }
}
