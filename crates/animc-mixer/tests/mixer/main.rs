//! The mixer through its public interface.
#![allow(clippy::unwrap_used)]

mod allocation;
mod contacts;
mod edits;
mod fighter;
mod layers;
mod section;
