//! Turns triangle meshes into boxes and one atlas.

mod scene;

use animc_core::{Diagnostic, Model, Rig};
pub use scene::{Image, Influence, Joint, Material, Mesh, Pixels, Primitive, Scene, Wrap};

/// The boxes of a scene, or `None` if it shows nothing. No fault of a mesh or an image is more than a warning.
pub fn build_model(_scene: &Scene, _rig: &Rig, _warnings: &mut Vec<Diagnostic>) -> Option<Model> {
    None
}

/// Whether a name marks a childless empty as a locator: `locator` in any case, then anything but a letter.
pub fn is_locator_name(name: &str) -> bool {
    name.split_at_checked("locator".len())
        .is_some_and(|(word, rest)| word.eq_ignore_ascii_case("locator") && !rest.starts_with(char::is_alphabetic))
}
