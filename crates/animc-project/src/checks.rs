//! The tables of `animc.toml` that `animc validate` reads. The comments are the descriptions in its JSON schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// Settings of `animc validate`. Paths and globs are relative to this file.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Validate {
    /// Whether warnings fail the check too.
    pub strict: bool,
    /// Packs whose ids may be referred to. They are not checked themselves.
    pub base: Vec<String>,
    /// A file of known findings, written by `animc validate --write-baseline`.
    pub baseline: Option<String>,
    /// Globs of the files and folders that are not checked.
    pub exclude: Vec<String>,
    /// The level of rules, by code.
    pub rules: BTreeMap<String, Level>,
    /// Levels for some paths only. The last that matches counts.
    #[serde(rename = "override")]
    pub overrides: Vec<Override>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// Globs of files and folders.
    pub paths: Vec<String>,
    /// The level of rules there, by code.
    pub rules: BTreeMap<String, Level>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warning,
    Error,
}

/// Limits that `animc validate` holds files to. Of several that match a file, the last to give a limit counts.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// Globs of files and folders, relative to this file. Every file by default.
    pub paths: Vec<String>,
    /// The size of one file.
    pub bytes: Option<u64>,
    /// The keys in one file.
    pub keys: Option<u64>,
    /// The bones of one geometry, or the nodes of one rig.
    pub bones: Option<u64>,
    /// The seconds of one clip.
    pub duration: Option<f64>,
}
