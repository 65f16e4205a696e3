//! Plays an attachable in the player's hand: one clip for each action and each view.

use animc_addon::item::hands::{self, Hand};
use animc_bedrock::player::Player as Attachable;
use animc_bedrock::space::angles_to_gltf;
use animc_bedrock::{ENTITY_SCALE, Library};
use animc_core::{Asset, Clip, Curve, LoopMode, Model, Node, Result, Role, Texture, Transform};
use animc_molang::Memory;
use animc_transform::retarget::player::{self, Player};
use glam::{DAffine3, DVec2};

use super::super::{Subject, read_subject};
use super::OnPlayer;
use crate::{ReadLog, ReadOptions};

const RATE: f64 = 60.0;
/// The most seconds of one animation that are shown.
const LONGEST: f64 = 20.0;
/// How long the item is watched after an action, to see it come back.
const AFTER: f64 = 0.15;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Hold,
    Use,
    Swing,
}

#[derive(Clone, Copy)]
struct Take {
    action: Action,
    hand: Hand,
    is_first_person: bool,
    /// How long the action lasts.
    seconds: f64,
}

/// The player and the item in one rig.
struct Stage {
    asset: Asset,
    /// The node that carries the item's geometry as a hand does.
    carrier: usize,
    /// The node of the item's first joint.
    first_joint: usize,
}

/// `None` if the subject is no attachable, or is not bound to the hand that holds it.
pub(super) fn in_hand(
    library: &Library,
    mut subject: Subject<'_>,
    options: &ReadOptions,
    log: &mut ReadLog,
) -> Result<Option<OnPlayer>> {
    let entity = subject.entity.filter(|entity| entity.attachable && subject.is_whole);
    let (Some(entity), Some(geometry)) = (entity, subject.geometry) else { return Ok(None) };
    let mut roots = geometry.bones.iter().filter(|bone| bone.parent.is_none());
    let is_bound = roots.all(|bone| bone.binding.as_ref().is_some_and(|binding| binding.contains(".item_slot")));
    if !is_bound || !subject.also_drawn.is_empty() || options.bedrock.geometry.is_some() {
        return Ok(None);
    }
    let animations = std::mem::take(&mut subject.animations);
    let length = |short: &str| {
        let found = animations.iter().find(|(name, _)| name == short);
        found.map(|(_, animation)| animation.length().min(LONGEST))
    };
    let mut at_rest = options.clone();
    at_rest.bedrock.live = false;
    // What its scripts read is set below.
    let mut stage = Stage::new(read_subject(library, &subject, &at_rest, &mut ReadLog::default())?);
    let (mut attachable, warnings) = Attachable::for_entity(library, entity)?;
    attachable.inputs = options.bedrock.inputs.clone();
    log.warnings.extend(warnings);

    let takes = [
        ("hold", Action::Hold, Hand::Main, Some(length("hold").unwrap_or(0.0))),
        ("use", Action::Use, Hand::Main, length("use").map(|seconds| seconds + 0.3)),
        ("swing", Action::Swing, Hand::Main, Some(length("swing").unwrap_or(0.0).max(hands::SWING_SECONDS))),
        ("off hand", Action::Hold, Hand::Off, Some(0.0)),
    ];
    let mut first_person = Vec::new();
    for (name, action, hand, seconds) in takes {
        let Some(seconds) = seconds else { continue };
        for (view, is_first_person) in [("third", false), ("first", true)] {
            // The arm's own swing is not known in first person, so there would be nothing to see.
            if is_first_person && action == Action::Swing && length("swing").is_none() {
                continue;
            }
            let mut clip = stage.play(attachable.clone(), Take { action, hand, is_first_person, seconds })?;
            clip.name = format!("{name}, {view} person");
            first_person.extend(is_first_person.then(|| clip.name.clone()));
            stage.asset.clips.push(clip);
        }
    }
    Ok(Some(OnPlayer { asset: stage.asset.validate()?, first_person }))
}

impl Stage {
    fn new(item: Asset) -> Self {
        let mut asset = player::asset(&Player::Wide.bones());
        let carrier = asset.rig.push(Node::new("item", None).with_role(Role::Helper));
        let first = carrier + 1;
        let first_joint = first + usize::from(item.rig.nodes.first().is_some_and(|node| node.name == ENTITY_SCALE));
        for mut node in item.rig.nodes {
            node.parent = Some(node.parent.map_or(carrier, |parent| parent + first));
            asset.rig.push(node);
        }
        if let Some((model, own)) = asset.model.as_mut().zip(item.model) {
            append(model, own, first);
        }
        Self { asset, carrier, first_joint }
    }

    fn play(&self, mut attachable: Attachable, take: Take) -> Result<Clip> {
        let rig = &self.asset.rig;
        let side = if take.hand == Hand::Main { "right" } else { "left" };
        let [arm, hand] = ["Arm", "Item"].map(|part| rig.find(&format!("{side}{part}")).unwrap_or_default());
        attachable.inputs.set("c.is_first_person", take.is_first_person)?;
        attachable.inputs.set("c.item_slot", take.hand.slot())?;

        let mut clip = Clip::new("");
        clip.duration = take.seconds + if take.action == Action::Hold { 0.0 } else { AFTER };
        clip.looping = LoopMode::Loop;
        let steps = (clip.duration * RATE).ceil() as usize;
        for step in 0..=steps {
            let time = clip.duration * step as f64 / steps.max(1) as f64;
            let is_swinging = take.action == Action::Swing && time < hands::SWING_SECONDS;
            let attack_time = if is_swinging { time / hands::SWING_SECONDS } else { 0.0 };
            let is_using = take.action == Action::Use && time > 0.0 && time < take.seconds;
            let mut owner = Memory::default();
            owner.set("attack_time", attack_time as f32);
            attachable.inputs.owner = Some(owner);
            attachable.inputs.set("q.main_hand_item_use_duration", is_using)?;
            attachable.advance_to(time)?;

            let shoulder =
                Transform { rotation: angles_to_gltf(hands::arm_angles(attack_time)), ..rig.nodes[arm].rest };
            let in_hand = if take.is_first_person {
                DAffine3::from_rotation_y(std::f64::consts::PI) * take.hand.in_first_person()
            } else {
                let body = rig.nodes[arm].parent.map_or(DAffine3::IDENTITY, |body| rig.rest_world()[body]);
                body * shoulder.to_affine() * rig.nodes[hand].rest.to_affine()
            };
            let carried = in_hand * DAffine3::from_translation(-hands::BOUND_POINT);
            add_key(&mut clip, arm, time, shoulder);
            add_key(&mut clip, self.carrier, time, Transform::from_affine(&carried, &Transform::IDENTITY));
            for joint in 0..attachable.skeleton().joints().len() {
                let local = attachable.skeleton().gltf_transform(joint, attachable.offsets());
                add_key(&mut clip, self.first_joint + joint, time, local);
            }
        }
        // The game draws no arm in first person while its hand holds something.
        clip.tracks_mut(0).visibility = Some(Curve::constant(0.0, !take.is_first_person));
        Ok(clip)
    }
}

fn add_key(clip: &mut Clip, node: usize, time: f64, local: Transform) {
    fn push<T: animc_core::KeyValue>(curve: &mut Option<Curve<T>>, time: f64, value: T) {
        let curve = curve.get_or_insert_with(|| Curve::linear(Vec::new(), Vec::new()));
        curve.times.push(time);
        curve.values.push(value);
    }
    let tracks = clip.tracks_mut(node);
    push(&mut tracks.translation, time, local.translation);
    push(&mut tracks.rotation, time, local.rotation);
    push(&mut tracks.scale, time, local.scale);
}

/// Adds the boxes of `other`, whose nodes now start at `first`. Its texture goes below the model's.
fn append(model: &mut Model, other: Model, first: usize) {
    let (width, above) = (model.texture.width.max(other.texture.width), model.texture.height);
    let mut rgba = Vec::new();
    for texture in [&model.texture, &other.texture] {
        for row in texture.rgba.chunks_exact(texture.width as usize * 4) {
            rgba.extend_from_slice(row);
            rgba.resize(rgba.len() + (width - texture.width) as usize * 4, 0);
        }
    }
    model.texture = Texture { width, height: above + other.texture.height, rgba };
    for mut cube in other.cubes {
        cube.node += first;
        cube.faces.iter_mut().flatten().for_each(|face| face.uv = face.uv.map(|uv| uv + DVec2::Y * f64::from(above)));
        model.cubes.push(cube);
    }
}
