//! The motion's bit stream. Public only for animc's own compactor: it may change in any release.
//!
//! Each part of the syntax is one function that both writes and reads, by way of `range::Coder`.
#![allow(missing_docs)]

mod contexts;
mod grid;
mod group;
mod motion;
mod priors;
mod property;
mod range;
mod residuals;
mod rest;
mod schedule;
mod stream;

pub use grid::Grid;
pub use group::{Channel, Group, MAX_REFINE, REFINE_BITS, Reference, Track, ladder, step_factor};
pub use motion::{ClipTracks, Keys, Unpacked};
pub use property::{Property, RestPose};
pub use rest::{read_rest_pose, write_rest_pose};
pub use schedule::{Visit, Weights, schedule};
pub use stream::{Borrowed, ClipStream, SharedStream, Slot, Use};

pub use crate::meta::scalar_names;
pub use crate::write::{Streams, write};
