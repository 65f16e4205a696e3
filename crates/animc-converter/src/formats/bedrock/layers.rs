//! What an entity's render controllers draw: several geometries on one skeleton, and which bones show when.
//!
//! A *part* is the cubes of one bone of one geometry. `part_visibility` hides a part and not the bone's children, so
//! a part that comes and goes gets a node of its own, whose scale steps between 0 and 1.

use std::collections::BTreeSet;

use animc_bedrock::files::{Entity, Geometry, ShortName};
use animc_bedrock::player::{Layer, Player, Renderer};
use animc_bedrock::{Joint, Library, Skeleton};
use animc_core::{Asset, Curve, Diagnostic, Node, Result, Role};
use animc_files::name_list;
use glam::DVec3;

use super::subject::Subject;
use super::timing::{LONGEST, frames};
use super::warn_of;
use crate::ReadLog;

/// What is drawn from each time on, in rising time. It is empty where nothing can change.
pub(super) type History<'a> = Vec<(f64, Vec<Layer<'a>>)>;

/// The geometries of a subject on one skeleton.
pub(super) struct Drawing {
    /// Each geometry, and the joint of each of its bones.
    pub geometries: Vec<(Geometry, Vec<usize>)>,
    /// The bones of them all. Two share a joint if they have one name and rest alike.
    pub merged: Geometry,
    pub skeleton: Skeleton,
}

/// The cubes of one bone of one geometry, which are drawn at some time.
pub(super) struct DrawnPart<'a> {
    /// Its place in [`Drawing::geometries`].
    pub geometry: usize,
    pub bone: usize,
    pub node: usize,
    /// Those of the render controllers that draw it, lowest first.
    pub textures: Vec<&'a ShortName>,
}

impl Drawing {
    pub fn new(library: &Library, subject: &Subject<'_>) -> Result<Self> {
        let (mut merged, first) = subject.shape(library)?;
        let mut joints = first.joints().to_vec();
        let mut joint_of = vec![0; merged.bones.len()];
        joints.iter().enumerate().for_each(|(index, joint)| joint_of[joint.bone] = index);
        let mut geometries = vec![(merged.clone(), joint_of)];
        // The name by which animations move each joint.
        let mut animated_as: Vec<String> = joints.iter().map(|joint| joint.name.to_lowercase()).collect();
        for &found in &subject.also_drawn {
            let (geometry, skeleton) = library.skeleton(found)?;
            let mut joint_of = vec![0; geometry.bones.len()];
            for own in skeleton.joints() {
                let parent = own.parent.map(|parent| joint_of[skeleton.joints()[parent].bone]);
                let (name, bone) = (own.name.to_lowercase(), &geometry.bones[own.bone]);
                let rests_alike =
                    |it: &Joint| it.parent == parent && it.pivot == own.pivot && it.rotation == own.rotation;
                let twin = (0..joints.len()).find(|&joint| animated_as[joint] == name && rests_alike(&joints[joint]));
                joint_of[own.bone] = twin.unwrap_or(joints.len());
                if let Some(twin) = twin {
                    merged.bones[joints[twin].bone].cubes.extend_from_slice(&bone.cubes);
                    continue;
                }
                let suffix =
                    if animated_as.contains(&name) { format!(".{}", geometries.len() + 1) } else { String::new() };
                joints.push(Joint { name: format!("{}{suffix}", own.name), parent, bone: merged.bones.len(), ..*own });
                animated_as.push(name);
                merged.bones.push(bone.clone());
            }
            geometries.push((geometry, joint_of));
        }
        let mut skeleton = Skeleton::from_joints(joints);
        for (joint, name) in animated_as.iter().enumerate() {
            if skeleton.joints()[joint].name.to_lowercase() != *name {
                skeleton.add_alias(name, joint);
            }
        }
        Ok(Self { geometries, merged, skeleton })
    }
}

/// Plays on for `seconds`, and notes each change in what is drawn.
pub(super) fn record<'a>(renderer: &Renderer<'a>, mut player: Player, seconds: f64) -> Result<History<'a>> {
    let mut history: History<'a> = Vec::new();
    if renderer.is_static() {
        return Ok(history);
    }
    for time in [0.0].into_iter().chain(frames(seconds.min(LONGEST))) {
        player.advance_to(time)?;
        let layers = player.layers(renderer)?;
        if history.last().is_none_or(|(_, before)| *before != layers) {
            history.push((time, layers));
        }
    }
    Ok(history)
}

/// What is drawn at rest and in each clip.
pub(super) struct Visibility<'d, 'a> {
    drawing: &'d Drawing,
    at_rest: Vec<Layer<'a>>,
    clips: Vec<History<'a>>,
}

impl<'d, 'a> Visibility<'d, 'a> {
    pub fn new(drawing: &'d Drawing, at_rest: Vec<Layer<'a>>, clips: Vec<History<'a>>) -> Self {
        Self { drawing, at_rest, clips }
    }

    /// Each set of layers that is ever drawn, the rest pose's first.
    fn moments(&self) -> impl Iterator<Item = &[Layer<'a>]> {
        [&self.at_rest[..]].into_iter().chain(self.clips.iter().flatten().map(|(_, layers)| &layers[..]))
    }

    /// The parts that are ever drawn. Those that come and go get their nodes and their keys in `asset`.
    pub fn parts(&self, first_joint: usize, asset: &mut Asset) -> Vec<DrawnPart<'a>> {
        let mut parts = Vec::new();
        for (index, (geometry, joint_of)) in self.drawing.geometries.iter().enumerate() {
            let draws_it = |layer: &Layer<'a>| {
                layer.geometry.is_some_and(|entry| entry.target.eq_ignore_ascii_case(&geometry.identifier))
            };
            // A geometry that no controller draws was asked for by name, or is all that there is to show.
            let is_controlled = self.moments().flatten().any(draws_it);
            let mut bones: Vec<usize> = (0..geometry.bones.len()).collect();
            bones.sort_by_key(|&bone| joint_of[bone]);
            for bone in bones.into_iter().filter(|&bone| !geometry.bones[bone].cubes.is_empty()) {
                let shows = |layer: &Layer<'a>| draws_it(layer) && layer.shows(&geometry.bones[bone].name);
                let is_shown = |layers: &[Layer<'a>]| !is_controlled || layers.iter().any(shows);
                let Some(first) = self.moments().find(|layers| is_shown(layers)) else { continue };
                let mut textures: Vec<_> = first.iter().filter(|it| shows(it)).filter_map(|it| it.texture).collect();
                textures.dedup();
                let mut node = first_joint + joint_of[bone];
                if !self.moments().all(is_shown) {
                    let suffix = if index == 0 { String::new() } else { (index + 1).to_string() };
                    let name = format!("{}.cubes{suffix}", asset.rig.nodes[node].name);
                    asset.rig.push(Node::new(name, Some(node)).with_role(Role::Bone));
                    node = asset.rig.nodes.len() - 1;
                    for (clip, history) in asset.clips.iter_mut().zip(&self.clips) {
                        let mut steps: Vec<_> =
                            history.iter().map(|(time, layers)| (*time, is_shown(layers))).collect();
                        steps.dedup_by_key(|step| step.1);
                        if steps.iter().any(|step| !step.1) {
                            let scales = steps.iter().map(|step| DVec3::splat(step.1.into())).collect();
                            clip.tracks_mut(node).scale =
                                Some(Curve::step(steps.iter().map(|it| it.0).collect(), scales));
                        }
                    }
                }
                parts.push(DrawnPart { geometry: index, bone, node, textures });
            }
        }
        parts
    }

    pub fn warn_of_what_is_left_out(&self, entity: &Entity, renderer: &Renderer<'_>, log: &mut ReadLog) {
        let active: BTreeSet<&str> = self.moments().flatten().map(|layer| layer.controller).collect();
        let listed = entity.render_controllers.iter().map(|entry| entry.name.as_str());
        let idle = name_list(listed.filter(|id| !active.contains(id)));
        if !idle.is_empty() {
            let warning = Diagnostic::new(format!("the conditions of these render controllers do not hold: {idle}"));
            log.warnings.push(
                warning.with_code("not-drawn").with_cure("to draw one, give what its condition reads with --set"),
            );
        }
        let has_choice = entity.geometries.len() > 1 || entity.textures.len() > 1;
        let is_plain = |id: &str| {
            [DEFAULT_CONTROLLER, "controller.render.item_default"].iter().any(|plain| id.eq_ignore_ascii_case(plain))
        };
        let guessed = name_list(renderer.undefined().filter(|id| has_choice && !is_plain(id)));
        if !guessed.is_empty() {
            let message = format!("these render controllers are not defined, so they draw the defaults: {guessed}");
            log.warnings.push(Diagnostic::new(message).with_cure("give their pack with --base"));
        }
        let is_read = |id: &str| self.drawing.geometries.iter().any(|(it, _)| it.identifier.eq_ignore_ascii_case(id));
        let drawn = self.moments().flatten().filter_map(|layer| Some(layer.geometry?.target.as_str()));
        warn_of(log, "these geometries are drawn too, and are left out", drawn.filter(|id| !is_read(id)));
    }
}

const DEFAULT_CONTROLLER: &str = "controller.render.default";
