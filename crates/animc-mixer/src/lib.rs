//! From clips to a character: masks, blend trees, layers with state machines, and zones that hit each other.
//!
//! A [`Graph`] describes a character, a [`Character`] binds it to a rig and clips, and each [`Player`] is one living
//! instance. Advancing a player and asking for its pose or its contacts allocates nothing. `docs/internals/graph-section.md`
//! specifies the same rules for other runtimes.
//!
//! ```
//! use animc_core::glam::DVec3;
//! use animc_core::{Clip, Curve, Node, Rig};
//! use animc_mixer::{Character, Comparison, Condition, Graph, Layer, Mask, Parameter, Player, State, Transition, Tree};
//!
//! let mut rig = Rig::default();
//! let chest = rig.push(Node::new("chest", None));
//! let cape = rig.push(Node::new("cape", Some(chest)));
//! let mut lunge = Clip::new("lunge");
//! for node in [chest, cape] {
//!     lunge.tracks_mut(node).translation = Some(Curve::linear(vec![0.0, 1.0], vec![DVec3::ZERO, DVec3::Z]));
//! }
//! lunge.span_keys();
//!
//! let mut upper = Layer::new("upper", vec![State::new("ready", Tree::Below), State::new("lunge", Tree::Clip(0))]);
//! upper.mask = Some(Mask::from_branches(&rig, &[(chest, 1.0), (cape, 0.0)]));
//! upper.transitions.push(Transition::new(vec![0], 1, Condition::compare(0, Comparison::Greater, 0.0), 0.1));
//! upper.transitions.push(Transition::new(vec![1], 0, Condition::End, 0.1));
//! let graph = Graph::new(vec![Parameter::new("attack", 0.0, 1.0)], vec![upper]);
//!
//! let mut player = Player::new(&Character::new(rig, vec![lunge], graph)?);
//! player.set(0, 1.0);
//! player.advance(0.0, |_| {});
//! player.advance(0.5, |_| {});
//! let pose = player.local_pose();
//! assert_eq!((pose[chest].translation.z, pose[cape].translation.z), (0.5, 0.0));
//! # Ok::<(), animc_core::Diagnostic>(())
//! ```
#![warn(missing_docs)]

mod bake;
#[doc(hidden)]
pub mod bone_names;
mod character;
mod contact;
pub mod edit;
mod evaluate;
mod graph;
mod machine;
mod player;
mod source;
mod timeline;

pub use bake::bake;
pub use character::Character;
pub use contact::{Body, Capsule, Contact, HitWindow, hit_windows};
#[doc(hidden)]
pub use evaluate::FLAT_SCALE;
pub use graph::{
    Comparison, Condition, Graph, Layer, Mask, Parameter, Reference, SECTION_TAG, State, Transition, Tree, Value, Zone,
    ZoneKind,
};
pub use machine::Signal;
#[doc(hidden)]
pub use machine::{MAX_FADING, SHORTEST_CYCLE, SLACK};
pub use player::Player;
pub use source::ClipSource;
pub use timeline::Timeline;
