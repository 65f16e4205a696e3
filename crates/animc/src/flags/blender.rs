//! The flags for `.blend` inputs.

use std::path::PathBuf;

use animc_converter::{BlendOptions, ClipsFrom};
use animc_core::Result;

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Source {
    /// The actions of a lone character; the scene if several things move
    #[default]
    Auto,
    /// One clip for each action
    Actions,
    /// One clip of the timeline: the preview range if that is on, else the frame range
    Scene,
    /// One clip for each name of an NLA track
    Nla,
    /// The timeline, cut at its markers
    Markers,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Blender inputs")]
pub struct BlenderArgs {
    /// Blender's executable, or a Python that has bpy [default: ANIMC_BLENDER, PATH, then the usual places]
    #[arg(long, value_name = "PROGRAM")]
    blender: Option<PathBuf>,
    /// What becomes a clip
    #[arg(long, value_name = "SOURCE", value_enum, default_value_t)]
    clips_from: Source,
    /// Export only the objects of this collection
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// Export only the objects that were selected when the file was saved, and their children
    #[arg(long, conflicts_with = "collection")]
    selection: bool,
    /// Let Python inside the .blend run, as some drivers need; it can do anything that you can
    #[arg(long)]
    trust_scripts: bool,
}

impl BlenderArgs {
    pub fn options(&self) -> Result<BlendOptions> {
        let clips_from = match self.clips_from {
            Source::Auto => ClipsFrom::Auto,
            Source::Actions => ClipsFrom::Actions,
            Source::Scene => ClipsFrom::Scene,
            Source::Nla => ClipsFrom::Nla,
            Source::Markers => ClipsFrom::Markers,
        };
        let (blender, collection) = (self.blender.clone(), self.collection.clone());
        Ok(BlendOptions {
            blender,
            clips_from,
            selection: self.selection,
            collection,
            trust_scripts: self.trust_scripts,
        })
    }
}
