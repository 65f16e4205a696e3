//! The flags for putting the clips on another rig.

use std::path::{Path, PathBuf};

use animc_addon::GivenRig;
use animc_converter::{ReadLog, ReadOptions, rig};
use animc_core::{Diagnostic, Result};
use animc_project::Setup;
use animc_transform::retarget::{BoneMap, Target};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Another rig")]
pub struct RigArgs {
    /// Put the clips on the rig of this file, or on `player` or `player-slim`. A Bedrock geometry gets only animations
    #[arg(long, value_name = "FILE|player")]
    rig: Option<PathBuf>,

    /// Which geometry to animate, if --rig holds several
    #[arg(long, value_name = "ID", requires = "rig")]
    rig_geometry: Option<String>,

    /// Keep the source's stance and path through space on a Bedrock geometry, in place of fitting them to its pivots
    #[arg(long, requires = "rig")]
    rig_exact: bool,

    /// Pair a node with a bone of the rig, or with none to leave it out; or a JSON file of such pairs (repeatable)
    #[arg(long, value_name = "NODE=BONE")]
    map: Vec<String>,
}

impl RigArgs {
    pub fn is_given(&self) -> bool {
        self.rig.is_some()
    }

    pub fn has_map(&self) -> bool {
        !self.map.is_empty()
    }

    /// The files that the flags name.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.rig.iter().cloned().chain(self.map.iter().map(PathBuf::from)).filter(|path| path.exists())
    }

    pub fn map(&self) -> Result<BoneMap> {
        let mut map = BoneMap::default();
        self.map.iter().try_for_each(|pair| map.add(pair))?;
        Ok(map)
    }

    /// Gives a project the rig and the pairs.
    pub fn add_to(&self, setup: &mut Setup) -> Result<()> {
        if self.rig_geometry.is_some() || self.rig_exact {
            let error = Diagnostic::new("--rig-geometry and --rig-exact are for animating a geometry of your own");
            return Err(error.with_cure("leave them out: here the rig's model is written too"));
        }
        setup.rig.clone_from(&self.rig);
        setup.transforms.map = self.map()?;
        Ok(())
    }

    /// The geometry that a Bedrock writer animates, if the rig is one.
    pub fn geometry(&self) -> Result<Option<GivenRig>> {
        let Some(path) = &self.rig else { return Ok(None) };
        let mut geometry = rig::open_geometry(path, self.rig_geometry.as_deref())?;
        geometry.iter_mut().for_each(|geometry| geometry.exact = self.rig_exact);
        Ok(geometry)
    }

    /// The rig as a character, to be written with the clips.
    pub fn character(&self, read: &ReadOptions, log: &mut ReadLog) -> Result<Option<Target>> {
        let open = |path: &Path| rig::open_character(path, self.rig_geometry.as_deref(), read, log);
        self.rig.as_deref().map(open).transpose()
    }
}
