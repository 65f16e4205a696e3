//! A small fighter whose poses can be worked out by hand.

use animc_core::glam::{DQuat, DVec3};
use animc_core::{Clip, Curve, Event, EventKind, LoopMode, Node, Rig, Transform};
use animc_mixer::{
    Character, Comparison, Condition, Graph, Layer, Mask, Parameter, Player, Reference, Signal, State, Transition,
    Tree, Value, Zone, ZoneKind,
};

pub const HIPS: usize = 0;
pub const CHEST: usize = 1;
pub const CLOTH: usize = 2;
pub const FIST: usize = 3;

pub const SPEED: usize = 0;
pub const ATTACK: usize = 1;
pub const DOWN: usize = 2;
pub const PAIN: usize = 3;

pub const WALK: usize = 0;
pub const RUN: usize = 1;
pub const PUNCH: usize = 2;
pub const FALL: usize = 3;
pub const FLINCH: usize = 4;

pub fn rig() -> Rig {
    let node = |name, parent, y| {
        Node::new(name, parent).with_rest(Transform { translation: DVec3::Y * y, ..Transform::IDENTITY })
    };
    let (hips, chest) = (Some(HIPS), Some(CHEST));
    Rig::new(vec![
        node("hips", None, 1.0),
        node("chest", hips, 0.5),
        node("cloth", chest, -0.2),
        node("fist", chest, 0.0),
    ])
}

/// Turns every node about `axis` from `angles[0]` to `angles[1]` and back.
fn swing(name: &str, duration: f64, looping: LoopMode, axis: DVec3, angles: [f64; 2]) -> Clip {
    let mut clip = Clip::new(name);
    let values = [0, 1, 0].map(|key| DQuat::from_axis_angle(axis, angles[key]));
    for node in [HIPS, CHEST, CLOTH, FIST] {
        clip.tracks_mut(node).rotation = Some(Curve::linear(vec![0.0, duration / 2.0, duration], values.to_vec()));
    }
    (clip.duration, clip.looping) = (duration, looping);
    clip.events = vec![Event::new(duration / 2.0, EventKind::Sound, name)];
    clip
}

pub fn clips() -> Vec<Clip> {
    let mut punch = swing("punch", 0.5, LoopMode::Once, DVec3::Z, [0.3, 0.6]);
    punch.tracks_mut(FIST).translation =
        Some(Curve::linear(vec![0.0, 0.25, 0.5], vec![DVec3::ZERO, DVec3::Z, DVec3::ZERO]));
    punch.tracks_mut(FIST).scalars.insert("weight.0".into(), Curve::constant(0.0, 1.0));
    punch.tracks_mut(FIST).visibility = Some(Curve::constant(0.0, false));
    punch.events.insert(0, Event::new(0.0, EventKind::Marker, "first"));
    punch.events.push(Event::new(0.5, EventKind::Marker, "last"));
    vec![
        swing("walk", 1.0, LoopMode::Loop, DVec3::X, [0.0, 0.2]),
        swing("run", 0.5, LoopMode::Loop, DVec3::X, [0.0, 0.6]),
        punch,
        swing("fall", 1.0, LoopMode::Hold, DVec3::X, [-1.0, -1.4]),
        swing("flinch", 0.2, LoopMode::Loop, DVec3::Y, [0.5, 0.8]),
    ]
}

pub fn graph() -> Graph {
    let set = |parameter| Condition::compare(parameter, Comparison::Greater, 0.0);
    let moving = Tree::ByParameter { parameter: SPEED, points: vec![(0.0, WALK), (1.0, RUN)] };
    let mut base = Layer::new("base", vec![State::new("move", moving), State::new("down", Tree::Clip(FALL))]);
    base.transitions = vec![
        Transition::new(vec![], 1, set(DOWN), 0.3),
        Transition::new(vec![1], 0, Condition::Not(Box::new(set(DOWN))), 0.4),
    ];

    let mut upper = Layer::new("upper", vec![State::new("ready", Tree::Below), State::new("punch", Tree::Clip(PUNCH))]);
    upper.mask = Some(Mask::from_branches(&rig(), &[(CHEST, 1.0), (CLOTH, 0.0)]));
    let again = Condition::compare(ATTACK, Comparison::Equal, 2.0);
    upper.transitions = vec![
        Transition::new(vec![0], 1, Condition::All(vec![set(ATTACK), Condition::Not(Box::new(set(DOWN)))]), 0.1),
        Transition::new(vec![1], 1, again, 0.1),
        Transition::new(vec![1], 0, Condition::Any(vec![Condition::End, set(DOWN)]), 0.2),
    ];

    let added = Tree::Below.plus(Tree::Clip(FLINCH), Reference::Clip(FLINCH, 0.0), Value::Fixed(1.0), None);
    let mut flinch = Layer::new("flinch", vec![State::new("flinch", added)]);
    flinch.weight = Value::Parameter(PAIN);

    let parameters = [("speed", 1.0), ("attack", 2.0), ("down", 1.0), ("pain", 1.0)];
    let mut graph =
        Graph::new(parameters.map(|(name, max)| Parameter::new(name, 0.0, max)).into(), vec![base, upper, flinch]);
    let mut glove = Zone::new("glove", ZoneKind::Striker, FIST, [DVec3::ZERO; 2], 0.05);
    (glove.states, glove.damage) = (vec![(1, 1)], 3.0);
    let mut head = Zone::new("head", ZoneKind::Target, CHEST, [DVec3::ZERO, DVec3::Y * 0.1], 0.1);
    head.damage = 2.0;
    graph.zones = vec![glove, head];
    graph
}

pub fn player_of(graph: Graph) -> Player<Clip> {
    Player::new(&Character::new(rig(), clips(), graph).unwrap())
}

pub fn player() -> Player<Clip> {
    player_of(graph())
}

/// Advances, and gives the payloads of the events.
pub fn step(player: &mut Player<Clip>, seconds: f64) -> Vec<String> {
    let mut heard = Vec::new();
    player.advance(seconds, |signal| {
        if let Signal::Event { event, .. } = signal {
            heard.push(event.payload.clone());
        }
    });
    heard
}
