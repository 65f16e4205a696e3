//! Biovision's motion captures: a skeleton, and one clip that is named after the file.

mod capture;
mod guess;
mod words;

use animc_core::{Asset, Clip, Curve, Diagnostic, KeyValue, Node, Result, Rig, Role, Transform};
use animc_files::{has_extension, text};
use animc_reader::{ReadLog, Source};
use glam::{DQuat, DVec3};

use self::capture::{Capture, Joint, Property};
use self::guess::Shape;
use self::words::Words;
use crate::input::Sniffer;
use crate::{Input, ReadOptions, reference_pose};

pub(super) const SNIFFER: Sniffer = Sniffer::Content {
    signatures: &[b"HIERARCHY"],
    owns_key: |_, _| false,
    resembles: |path, text, _| {
        let is_damaged = || has_extension(path, &["bvh"]) && text.contains("OFFSET") && !text.contains("</");
        Words::new(text).expect("HIERARCHY").is_ok() || is_damaged()
    },
};

/// What takes the file's lengths and axes to glTF's.
#[derive(Clone, Copy)]
struct Space {
    metres: f64,
    to_y_up: DQuat,
}

impl Space {
    fn local(self, joint: &Joint, mut local: Transform) -> Transform {
        local.translation *= self.metres;
        if joint.parent.is_none() {
            local.translation = self.to_y_up * local.translation;
            local.rotation = self.to_y_up * local.rotation;
        }
        local
    }
}

pub(super) fn read(input: &Input, options: &ReadOptions, log: &mut ReadLog) -> Result<Source> {
    let capture = Capture::parse(&text::decode(&input.bytes)?, &mut log.warnings)?;
    let shape = Shape::of(&capture);
    let unit = options.bvh.unit.unwrap_or_else(|| shape.unit());
    let up = options.bvh.up.unwrap_or_else(|| shape.up());
    let guessed = match (options.bvh.unit, options.bvh.up) {
        (None, None) => Some(format!("guessed --unit {unit} --up {up}")),
        (None, Some(_)) => Some(format!("guessed --unit {unit}")),
        (Some(_), None) => Some(format!("guessed --up {up}")),
        (Some(_), Some(_)) => None,
    };
    if let Some(guessed) = guessed {
        let note = Diagnostic::new(format!("a BVH stores no unit or up axis, so from its skeleton animc {guessed}"));
        log.warnings.push(note.with_code("guess").with_cure("give those flags if it is wrong").with_summary(guessed));
    }
    let space = Space { metres: unit.metres(), to_y_up: up.to_y() };

    let (mut rig, mut clip) = (Rig::default(), Clip::new(input.file_stem()));
    let times: Vec<f64> = (0..capture.frames).map(|frame| frame as f64 * capture.frame_time).collect();
    clip.duration = times.last().copied().unwrap_or(0.0);
    clip.frame_rate = (capture.frames > 1).then(|| 1.0 / capture.frame_time);
    for joint in &capture.joints {
        let name = match joint.parent {
            Some(parent) if joint.is_end_site => format!("{}_end", rig.nodes[parent].name),
            _ => joint.name.clone(),
        };
        let mut rest = space.local(joint, Transform { translation: joint.offset, ..Transform::IDENTITY });
        if shape.rests_along_y() && joint.has(Property::Rotation) {
            rest.rotation = DQuat::IDENTITY;
        }
        let node = rig.push(Node::new(name, joint.parent).with_rest(rest).with_role(Role::Bone));
        if [Property::Position, Property::Rotation, Property::Scale].into_iter().any(|it| joint.has(it)) {
            let locals: Vec<Transform> =
                (0..capture.frames).map(|frame| space.local(joint, capture.local(joint, frame))).collect();
            let tracks = clip.tracks_mut(node);
            tracks.translation = curve(&times, locals.iter().map(|local| local.translation), rest.translation);
            tracks.rotation = curve(&times, continuous(locals.iter().map(|local| local.rotation)), rest.rotation);
            tracks.scale = curve(&times, locals.iter().map(|local| local.scale), DVec3::ONE);
        }
    }
    log.warnings.extend(reference_pose::warning(&clip));
    let clips = if capture.frames == 0 { Vec::new() } else { vec![clip] };
    Source::new(Asset::new(rig, clips), Default::default())
}

/// `None` for values that never leave `rest`.
fn curve<T: KeyValue>(times: &[f64], values: impl Iterator<Item = T>, rest: T) -> Option<Curve<T>> {
    let values: Vec<T> = values.collect();
    let first = *values.first()?;
    if values.iter().all(|&value| value == first) {
        return (first != rest).then(|| Curve::constant(0.0, first));
    }
    Some(Curve::linear(times.to_vec(), values))
}

/// Each quaternion with the sign that is nearer to the one before.
fn continuous(rotations: impl Iterator<Item = DQuat>) -> impl Iterator<Item = DQuat> {
    rotations.scan(DQuat::IDENTITY, |last, rotation| {
        *last = if rotation.dot(*last) < 0.0 { -rotation } else { rotation };
        Some(*last)
    })
}
