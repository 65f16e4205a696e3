//! The searches under an error bound, one module for each kind of output. Internal to animc: it may change freely.

pub mod animc;
pub mod bedrock;
pub mod decimate;
pub mod display;

/// How long a search may take. The tolerance holds at each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    Fast,
    #[default]
    Normal,
    Max,
}

/// How closely the keys follow the source.
#[derive(Clone, Copy, Debug)]
pub struct Precision {
    pub tolerance: animc_core::Length,
    pub shell: animc_core::Length,
    pub effort: Effort,
}
