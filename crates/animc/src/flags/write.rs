//! The flags for writing an output.

use std::path::Path;

use animc_addon::Profile;
use animc_compactor::Effort;
use animc_converter::{AnimcOptions, OutputFormat, ReadLog, ReadOptions, WriteOptions};
use animc_core::measure::DEFAULT_SHELL;
use animc_core::{Diagnostic, Length, Result};
use animc_files::Pattern;
use animc_project::Setup;
use animc_transform::Transforms;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::bedrock_write::BedrockWriteArgs;
use super::datapack::DatapackArgs;
use super::overwrite::OverwriteArgs;
use super::rig::RigArgs;
use crate::plan;

const EFFORTS: [(&str, Effort); 3] = [("fast", Effort::Fast), ("normal", Effort::Normal), ("max", Effort::Max)];

/// A parser for one of some named values, which help and completions list.
pub(super) fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name)).try_map(move |given| {
        choices.iter().find(|(name, _)| *name == given).map(|&(_, value)| value).ok_or("no such value")
    })
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Outputs")]
pub struct WriteArgs {
    /// The kind of output [default: what the extension of -o says, else animc]
    #[arg(long, value_name = "KIND", value_parser = one_of(OutputFormat::ALL.map(|target| (target.name(), target))))]
    to: Option<OutputFormat>,

    /// The entity's or the pack's identifier [default: from the input's name]
    #[arg(long, value_name = "NAMESPACE:ID")]
    name: Option<String>,

    /// Make the clips whose name matches loop, which glTF cannot say (repeatable)
    #[arg(long = "loop", value_name = "GLOB")]
    looping: Vec<Pattern>,

    #[command(flatten)]
    pub overwrite: OverwriteArgs,

    #[command(flatten)]
    animc: AnimcArgs,

    /// Keep the boxes and their texture
    #[arg(long, help_heading = ".animc outputs")]
    with_model: bool,

    #[command(flatten)]
    rig: RigArgs,

    #[command(flatten)]
    bedrock: BedrockWriteArgs,

    #[command(flatten)]
    datapack: DatapackArgs,
}

impl WriteArgs {
    /// The options for writing to `output`, whose extension stands in for `--to`.
    pub fn options(&self, output: Option<&Path>) -> Result<WriteOptions> {
        self.options_for(self.target(output, None)?)
    }

    /// Whether `--to` was given.
    pub fn has_format(&self) -> bool {
        self.to.is_some()
    }

    /// The options for `--deploy`, which makes an add-on unless `--to` or the extension of `output` says otherwise.
    pub fn deploy_options(&self, output: Option<&Path>) -> Result<WriteOptions> {
        let is_chosen = self.has_format() || output.is_some_and(|path| !plan::names_a_folder(path));
        let options = self.options_for(if is_chosen { self.target(output, None)? } else { OutputFormat::Mcaddon })?;
        animc_converter::check_deployable(&options).map(|()| options)
    }

    fn options_for(&self, format: OutputFormat) -> Result<WriteOptions> {
        let (mut bedrock, datapack) = (self.bedrock.options(), self.datapack.options()?);
        let mut options = self.animc.options(format);
        if matches!(options.format, OutputFormat::Bedrock | OutputFormat::Mcaddon) {
            if self.rig.is_given() && bedrock.profile == Some(Profile::Emotecraft) {
                return Err(
                    Diagnostic::new("an emote always plays on the player's own bones").with_cure("leave out --rig")
                );
            }
            bedrock.rig = self.rig.geometry()?;
        } else {
            bedrock.profile = None;
        }
        options.animc.with_model = self.with_model;
        Ok(WriteOptions { name: self.name.clone(), bedrock, datapack, ..options })
    }

    /// Gives the project of a `--kind` what these flags say.
    pub fn add_to(&self, setup: &mut Setup, output: Option<&Path>) -> Result<()> {
        let format = self.target(output, Some(OutputFormat::Mcaddon))?;
        if !matches!(format, OutputFormat::Bedrock | OutputFormat::Mcaddon) {
            let error = Diagnostic::new(format!("--kind makes a Bedrock add-on, not {} output", format.name()));
            return Err(error.with_cure("end -o in .mcaddon, or give --to bedrock for the packs as folders"));
        }
        let (name, bedrock) = (self.name.clone(), self.bedrock.options());
        setup.write = WriteOptions { name, bedrock, ..self.animc.options(format) };
        setup.transforms.edits.looping.clone_from(&self.looping);
        self.rig.add_to(setup)
    }

    /// The transforms that lead to an output with these options. `log` gets the files that the flags name.
    pub fn transforms(
        &self,
        mut transforms: Transforms,
        options: &WriteOptions,
        read: &ReadOptions,
        log: &mut ReadLog,
    ) -> Result<Transforms> {
        transforms.edits.looping.clone_from(&self.looping);
        transforms.measure_look = options.needs_model();
        log.files.extend(self.rig.files());
        transforms.map = self.rig.map()?;
        transforms.rig =
            options.bedrock.target().map_or_else(|| self.rig.character(read, log), |bones| Ok(Some(bones)))?;
        Ok(transforms)
    }

    /// Refuses `--map` where nothing is retargeted.
    pub fn check_map(&self, retargets: bool) -> Result<()> {
        if self.rig.has_map() && !retargets {
            return Err(
                Diagnostic::new("--map has no bones to map to").with_cure("give it with --rig or --profile emotecraft")
            );
        }
        Ok(())
    }

    /// A warning for each flag that was given and means nothing for `target`.
    pub fn unused(&self, target: OutputFormat) -> Vec<Diagnostic> {
        let (animc, lossy) = (target == OutputFormat::Animc, target.is_lossy());
        let is_bedrock = matches!(target, OutputFormat::Bedrock | OutputFormat::Mcaddon);
        let flags = [
            ("--tolerance", self.animc.tolerance.is_some() && !lossy),
            ("--node-tolerance", !self.animc.node_tolerance.is_empty() && !animc),
            ("--open-loop", self.animc.open_loop && !animc),
        ];
        let help = "leave it out, or choose another kind of output with --to";
        let warning =
            |flag| Diagnostic::new(format!("{flag} has no effect on {} output", target.name())).with_cure(help);
        let bedrock =
            self.bedrock.given().filter(|&flag| !is_bedrock && (flag, target) != ("--keep", OutputFormat::Bbmodel));
        let datapack = self.datapack.given().filter(|_| target != OutputFormat::Datapack);
        let own = flags.into_iter().filter_map(|(flag, unused)| unused.then_some(flag));
        own.chain(bedrock).chain(datapack).map(warning).collect()
    }

    fn target(&self, output: Option<&Path>, implied: Option<OutputFormat>) -> Result<OutputFormat> {
        let implied = implied.or((self.rig.is_given() || self.bedrock.has_profile()).then_some(OutputFormat::Bedrock));
        let Some(output) = output.filter(|&path| !plan::names_a_folder(path)) else {
            return Ok(self.to.or(implied).unwrap_or_default());
        };
        let refuse = |why: String, help| Err(Diagnostic::new(why).with_cure(help).in_file(output));
        let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match (self.to, OutputFormat::of_path(output)) {
            (Some(to), Some(named)) if to != named => {
                refuse(format!("the extension says {}, and --to says {}", named.name(), to.name()), "leave --to out")
            }
            (Some(to), None) if to.extension().is_none() && ["json", "mcpack", "zip"].contains(&&*extension) => {
                refuse(format!("--to {} writes a folder", to.name()), "name a folder, or end -o in .mcaddon")
            }
            (Some(target), _) | (None, Some(target)) => Ok(target),
            (None, None) if extension.is_empty() => Ok(implied.unwrap_or_default()),
            (None, None) => refuse(
                format!("animc writes no .{extension} files"),
                "end -o in .animc, .glb, .bbmodel or .mcaddon, or in / for a folder; or give --to",
            ),
        }
    }
}

/// The error bound, and the flags that only `.animc` outputs take.
#[derive(Debug, clap::Args)]
pub struct AnimcArgs {
    /// The largest error allowed, like 1mm or 0.1px [default: 1mm, less on a tiny rig; Bedrock and .bbmodel 0.1px; data packs 0.25px]
    #[arg(long, value_name = "LEN")]
    tolerance: Option<Length>,

    /// How far from each node the error is measured [default: 10cm]
    #[arg(long, value_name = "LEN")]
    shell: Option<Length>,

    /// How hard to search for a small output; the tolerance holds at each [default: normal]
    #[arg(long, value_parser = one_of(EFFORTS))]
    effort: Option<Effort>,

    /// Another tolerance for the nodes whose name matches, like 'sword*=0.1mm' (repeatable)
    #[arg(long, value_name = "GLOB=LEN", value_parser = node_tolerance, help_heading = ".animc outputs")]
    node_tolerance: Vec<(Pattern, Length)>,

    /// Keep each node right without its parents' help, for clips that will be masked or mixed
    #[arg(long, help_heading = ".animc outputs")]
    open_loop: bool,
}

impl AnimcArgs {
    pub fn options(&self, target: OutputFormat) -> WriteOptions {
        WriteOptions {
            tolerance: self.tolerance.unwrap_or(target.default_tolerance()),
            shell: self.shell.unwrap_or(DEFAULT_SHELL),
            effort: self.effort.unwrap_or_default(),
            animc: AnimcOptions {
                open_loop: self.open_loop,
                scales_tolerance: self.tolerance.is_none(),
                node_tolerances: self.node_tolerance.clone(),
                ..AnimcOptions::default()
            },
            ..WriteOptions::new(target)
        }
    }
}

fn node_tolerance(text: &str) -> Result<(Pattern, Length)> {
    let (pattern, length) =
        text.rsplit_once('=').ok_or_else(|| Diagnostic::new("it has no =").with_cure("write it like 'hand*=0.1mm'"))?;
    Ok((Pattern::new(pattern), length.parse()?))
}
