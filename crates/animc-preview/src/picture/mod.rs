//! Pictures, drawn with no browser and no GPU.

mod animation;
mod canvas;
mod frame;
mod palette;
mod raster;
mod sheet;

pub use animation::gif;
use animc_core::Diagnostic;
pub use sheet::contact_sheet;

use crate::{Scene, View};

#[derive(Clone, Copy, Debug, Default)]
pub struct PictureOptions {
    pub view: View,
    /// The width and height of one frame.
    pub size: Option<[u16; 2]>,
    /// Frames of each clip on a contact sheet.
    pub frames: Option<usize>,
}

/// An image file, and what did not fit into it.
#[derive(Clone, Debug)]
pub struct Picture {
    pub bytes: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
}

/// The clip's name and, in a comparison, how far it is off.
fn caption(scene: &Scene, clip: usize) -> String {
    let name = scene.subject.clip_label(clip);
    let against = scene.against.as_ref().filter(|against| against.is_same_rig);
    match against.map(|against| (&against.subject.name, against.comparison_of(clip))) {
        Some((other, Some(pairing))) => format!("{name}: {} from {other}", pairing.worst.error),
        Some((other, None)) if !scene.subject.asset.clips.is_empty() => format!("{name}: not in {other}"),
        _ => name,
    }
}

/// The warning for a picture that holds only the first `shown` clips.
fn left_out(scene: &Scene, shown: usize) -> Vec<Diagnostic> {
    let names = Vec::from_iter((shown..scene.subject.asset.clips.len()).map(|clip| scene.subject.clip_label(clip)));
    let warning = Diagnostic::new(format!("the picture has no room for the clips {}", names.join(", ")));
    Vec::from_iter((!names.is_empty()).then(|| warning.with_cure("choose clips with --clip")))
}
