//! The flags for Bedrock outputs.

use std::path::PathBuf;

use animc_converter::bedrock_write::{BoneMap, GivenRig, Options, Profile};
use animc_converter::{Pattern, Target};
use animc_core::Result;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Mod {
    /// A model, a texture and animations in the folders of GeckoLib 5
    Geckolib,
    /// The same in the folders of GeckoLib 4
    Geckolib4,
    /// One emote for each clip, on the player's bones
    Emotecraft,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Bedrock outputs")]
pub struct BedrockWriteArgs {
    /// Make the clips whose name matches loop, which glTF cannot say (repeatable)
    #[arg(long = "loop", value_name = "GLOB")]
    looping: Vec<Pattern>,

    /// Give the nodes whose name matches a bone, though they move nothing visible (repeatable)
    #[arg(long, value_name = "GLOB", conflicts_with = "rig")]
    keep: Vec<String>,

    /// Write animations for this geometry of your own
    #[arg(long, value_name = "MODEL.geo.json")]
    rig: Option<PathBuf>,

    /// Which geometry to animate, if --rig holds several
    #[arg(long, value_name = "ID", requires = "rig")]
    rig_geometry: Option<String>,

    /// Keep the source's path through space where the rig's pivots differ, in place of turning about them
    #[arg(long, requires = "rig")]
    rig_exact: bool,

    /// Pair a node with a bone of --rig or of the player; or a JSON file of such pairs (repeatable)
    #[arg(long, value_name = "NODE=BONE")]
    map: Vec<String>,

    /// Write for a Java Edition mod that reads Bedrock animations
    #[arg(long, value_name = "MOD")]
    profile: Option<Mod>,
}

impl BedrockWriteArgs {
    /// The kind of output that these flags mean, where nothing else names one.
    pub fn implied_target(&self) -> Option<Target> {
        (self.rig.is_some() || self.profile.is_some()).then_some(Target::Bedrock)
    }

    /// The flags that were given.
    pub fn given(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("--loop", !self.looping.is_empty()),
            ("--keep", !self.keep.is_empty()),
            ("--rig", self.rig.is_some()),
            ("--map", !self.map.is_empty()),
            ("--profile", self.profile.is_some()),
        ];
        flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
    }

    /// The files that the flags name.
    pub fn files(&self) -> Vec<PathBuf> {
        let maps = self.map.iter().map(PathBuf::from).filter(|path| path.is_file());
        self.rig.iter().cloned().chain(maps).collect()
    }

    pub fn options(&self) -> Result<Options> {
        let mut rig = self.rig.as_ref().map(|path| GivenRig::open(path, self.rig_geometry.as_deref())).transpose()?;
        rig.iter_mut().for_each(|rig| rig.exact = self.rig_exact);
        let mut map = BoneMap::default();
        self.map.iter().try_for_each(|pair| map.add(pair))?;
        let profile = self.profile.map(|profile| match profile {
            Mod::Geckolib => Profile::Geckolib,
            Mod::Geckolib4 => Profile::Geckolib4,
            Mod::Emotecraft => Profile::Emotecraft,
        });
        Ok(Options { keep: self.keep.clone(), rig, map, looping: self.looping.clone(), profile, hook: None })
    }
}
