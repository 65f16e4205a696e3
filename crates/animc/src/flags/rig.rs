//! The flags for putting the clips on another rig.

use std::path::PathBuf;

use animc_addon::GivenRig;
use animc_converter::formats::bedrock;
use animc_converter::{Input, ReadLog, ReadOptions};
use animc_core::Result;
use animc_transform::Transforms;
use animc_transform::retarget::BoneMap;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Another rig")]
pub struct RigArgs {
    /// Put the clips on the rig of this file. For a Bedrock geometry and output, only animations are written
    #[arg(long, value_name = "FILE")]
    rig: Option<PathBuf>,

    /// Which geometry to animate, if --rig holds several
    #[arg(long, value_name = "ID", requires = "rig")]
    rig_geometry: Option<String>,

    /// Keep the source's path through space where a geometry's pivots differ, in place of turning about them
    #[arg(long, requires = "rig")]
    rig_exact: bool,

    /// Pair a node with a bone of --rig or of the player; or a JSON file of such pairs (repeatable)
    #[arg(long, value_name = "NODE=BONE")]
    map: Vec<String>,
}

impl RigArgs {
    pub fn is_given(&self) -> bool {
        self.rig.is_some()
    }

    pub fn has_lone_map(&self) -> bool {
        !self.map.is_empty() && self.rig.is_none()
    }

    /// The files that the flags name.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.rig.iter().cloned().chain(self.map.iter().map(PathBuf::from).filter(|path| path.is_file()))
    }

    fn map(&self) -> Result<BoneMap> {
        let mut map = BoneMap::default();
        self.map.iter().try_for_each(|pair| map.add(pair))?;
        Ok(map)
    }

    /// The geometry that a Bedrock writer animates itself, and the pairs for that or for the player.
    pub fn geometry(&self) -> Result<(Option<GivenRig>, BoneMap)> {
        let Some(path) = &self.rig else { return Ok((None, self.map()?)) };
        let input = Input::open(path)?;
        if !input.format.is_bedrock() {
            return Ok(Default::default());
        }
        let mut rig = bedrock::given_rig(&input, self.rig_geometry.as_deref())?;
        rig.exact = self.rig_exact;
        Ok((Some(rig), self.map()?))
    }

    /// Reads the rig, for the clips to be moved onto it before they are written.
    pub fn add_to(&self, transforms: &mut Transforms, read: &ReadOptions, log: &mut ReadLog) -> Result<()> {
        let Some(path) = &self.rig else { return Ok(()) };
        let mut options = ReadOptions { bedrock: Default::default(), ..read.clone() };
        options.bedrock.geometry.clone_from(&self.rig_geometry);
        let document = animc_converter::read(&Input::open(path)?, &options)?;
        log.warnings.extend(document.warnings);
        log.files.extend(document.files);
        (transforms.rig, transforms.map) = (Some(document.source), self.map()?);
        Ok(())
    }
}
