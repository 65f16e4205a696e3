//! The flags for Bedrock outputs.

use animc_addon::{Options, PackVersion, Profile};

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
    /// Give the nodes whose name matches a bone, though they move nothing visible (repeatable)
    #[arg(long, value_name = "GLOB", conflicts_with = "rig")]
    keep: Vec<String>,

    /// Write for a Java Edition mod that reads Bedrock animations
    #[arg(long, value_name = "MOD")]
    profile: Option<Mod>,

    /// The version of the packs [default: that of the output which they replace, raised if anything changes]
    #[arg(long, value_name = "X.Y.Z", conflicts_with = "profile")]
    pack_version: Option<PackVersion>,
}

impl BedrockWriteArgs {
    pub fn has_profile(&self) -> bool {
        self.profile.is_some()
    }

    /// The flags that were given.
    pub fn given(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("--keep", !self.keep.is_empty()),
            ("--profile", self.profile.is_some()),
            ("--pack-version", self.pack_version.is_some()),
        ];
        flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
    }

    pub fn options(&self) -> Options {
        let profile = self.profile.map(|profile| match profile {
            Mod::Geckolib => Profile::Geckolib,
            Mod::Geckolib4 => Profile::Geckolib4,
            Mod::Emotecraft => Profile::Emotecraft,
        });
        Options { keep: self.keep.clone(), profile, pack_version: self.pack_version, ..Options::default() }
    }
}
