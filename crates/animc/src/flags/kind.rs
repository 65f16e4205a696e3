//! The flags that say what an input is to be in the game.

use std::path::Path;

use animc_converter::{Input, OutputFormat, ReadOptions, WriteOptions};
use animc_core::{Diagnostic, Result};
use animc_project::Setup;
use animc_project::config::{Kind, Temper};

use super::EditArgs;
use super::write::one_of;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Something to play")]
pub struct KindArgs {
    /// What the input is to be in Bedrock Edition
    #[arg(long, value_parser = one_of(Kind::ALL.map(|kind| (kind.name(), kind))))]
    pub kind: Option<Kind>,

    /// Give a role this clip, like walk=Trot, or none, like run= (repeatable) [default: by the clips' names]
    #[arg(long = "role", value_name = "ROLE=CLIP", value_parser = role, requires = "kind")]
    roles: Vec<(String, String)>,

    /// Whom a mob attacks: nobody, whoever hurts it, or players [default: neutral if it has an attack clip]
    #[arg(long, value_parser = one_of(Temper::ALL.map(|temper| (temper.name(), temper))), requires = "kind")]
    temper: Option<Temper>,
}

fn role(text: &str) -> Result<(String, String)> {
    let pair = text.split_once('=').map(|(role, clip)| (role.to_lowercase(), clip.to_owned()));
    pair.ok_or_else(|| Diagnostic::new("it has no =").with_cure("write it like walk=Trot"))
}

impl KindArgs {
    /// The project of one input, with the defaults of an `.mcaddon`.
    pub fn setup(&self, input: &Path, edit: &EditArgs, read: ReadOptions) -> Setup {
        Setup {
            input: input.to_owned(),
            joined: Vec::new(),
            stem: Input::stem_of(input),
            kind: self.kind,
            roles: self.roles.clone(),
            temper: self.temper,
            facing: edit.facing,
            rig: None,
            read,
            transforms: edit.transforms(),
            write: WriteOptions::new(OutputFormat::Mcaddon),
        }
    }
}
