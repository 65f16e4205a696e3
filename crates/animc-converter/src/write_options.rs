//! What a user can choose about outputs.

use animc_addon::Precision;
use animc_compactor::Effort;
use animc_core::Length;
use animc_core::measure::DEFAULT_SHELL;
use animc_files::Pattern;
use animc_format::Tag;

/// A kind of output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OutputFormat {
    #[default]
    Animc,
    Glb,
    Bbmodel,
    Bedrock,
    Mcaddon,
    Datapack,
}

/// What only `.animc` outputs take.
#[derive(Clone, Debug, Default)]
pub struct AnimcOptions {
    /// Whether each node is coded apart from its parents' errors, for clips that will be masked or mixed.
    pub open_loop: bool,
    /// Tolerances for the nodes whose names match. The last match counts.
    pub node_tolerances: Vec<(Pattern, Length)>,
    /// Whether no tolerance was chosen, so that it follows the rig's size.
    pub scales_tolerance: bool,
    pub with_model: bool,
    /// Further sections to store, by tag.
    pub sections: Vec<(Tag, Vec<u8>)>,
}

/// How outputs are written.
#[derive(Clone, Debug)]
pub struct WriteOptions {
    pub format: OutputFormat,
    pub tolerance: Length,
    pub shell: Length,
    pub effort: Effort,
    /// See [`crate::Format::from_blender`].
    pub from_blender: bool,
    /// `NAMESPACE:ID` as the user typed it. Without it, a writer derives one from [`Destination::stem`].
    pub name: Option<String>,
    /// Bones that a script puts on a point of the world; by default on properties named after the bone.
    pub targets: Vec<(String, Option<animc_targeting::Point>)>,
    pub animc: AnimcOptions,
    pub bedrock: animc_addon::Options,
    pub datapack: animc_datapack::Options,
}

impl WriteOptions {
    /// The defaults for a kind of output.
    pub fn new(format: OutputFormat) -> Self {
        Self {
            format,
            tolerance: format.default_tolerance(),
            shell: DEFAULT_SHELL,
            effort: Effort::default(),
            from_blender: false,
            name: None,
            targets: Vec::new(),
            animc: Default::default(),
            bedrock: Default::default(),
            datapack: Default::default(),
        }
    }

    pub fn precision(&self) -> Precision {
        Precision { tolerance: self.tolerance, shell: self.shell, effort: self.effort }
    }

    /// Whether the output shows the model, so that the input must be read with [`crate::ReadOptions::model`].
    pub fn needs_model(&self) -> bool {
        self.format != OutputFormat::Animc || self.animc.with_model || !self.targets.is_empty()
    }
}
