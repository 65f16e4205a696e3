//! The flags for Bedrock inputs.

use std::path::PathBuf;

use animc_converter::BedrockOptions;
use animc_core::{Diagnostic, Result};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Bedrock and Blockbench inputs")]
pub struct BedrockReadArgs {
    /// The client entity to read from a pack that has several
    #[arg(long, value_name = "ID")]
    entity: Option<String>,

    /// The geometry to use: its identifier, the entity's short name for it, or a .geo.json
    #[arg(long, value_name = "ID|FILE")]
    geometry: Option<String>,

    /// A pack that supplies animations, controllers and geometry which the input lacks, such as the game's (repeatable)
    #[arg(long = "base", value_name = "PACK")]
    bases: Vec<PathBuf>,

    /// Give a query or a variable a value, which may be Molang: q.is_baby=1, v.speed=q.life_time*4 (repeatable)
    #[arg(long = "set", value_name = "NAME=VALUE")]
    settings: Vec<String>,

    /// The seconds to bake of a Molang animation that has no length [default: one period, or else 4]
    #[arg(long, value_name = "SECONDS", value_parser = super::number)]
    bake_length: Option<f64>,
}

impl BedrockReadArgs {
    pub fn options(&self) -> Result<BedrockOptions> {
        if let Some(seconds) = self
            .bake_length
            .filter(|seconds| !(0.0..=animc_converter::formats::bedrock::LONGEST_BAKE).contains(seconds))
        {
            let refusal = Diagnostic::new(format!("--bake-length {seconds} is out of range"));
            return Err(refusal
                .with_cure(format!("give seconds from 0 to {}", animc_converter::formats::bedrock::LONGEST_BAKE)));
        }
        let (entity, geometry) = (self.entity.clone(), self.geometry.clone());
        let mut options =
            BedrockOptions { entity, geometry, bake_length: self.bake_length, ..BedrockOptions::default() };
        options.bases.clone_from(&self.bases);
        for setting in &self.settings {
            options.inputs.assign(setting).map_err(|error| error.about(format_args!("--set {setting}")))?;
        }
        Ok(options)
    }
}
