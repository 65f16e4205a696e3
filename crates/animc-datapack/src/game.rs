//! The versions of Java Edition, and what differs between them.

use std::fmt;
use std::str::FromStr;

use animc_core::Diagnostic;
use serde_json::{Value, json};

/// Each release, with the major and minor formats of its data packs and its resource packs.
const RELEASES: [(&str, [u32; 2], [u32; 2]); 13] = [
    ("1.21.4", [61, 0], [46, 0]),
    ("1.21.5", [71, 0], [55, 0]),
    ("1.21.6", [80, 0], [63, 0]),
    ("1.21.7", [81, 0], [64, 0]),
    ("1.21.8", [81, 0], [64, 0]),
    ("1.21.9", [88, 0], [69, 0]),
    ("1.21.10", [88, 0], [69, 0]),
    ("1.21.11", [94, 1], [75, 0]),
    ("26.1", [101, 1], [84, 0]),
    ("26.1.1", [101, 1], [84, 0]),
    ("26.1.2", [101, 1], [84, 0]),
    ("26.2", [107, 1], [88, 0]),
    ("26.3", [121, 0], [97, 1]),
];

/// A release of Java Edition. The default is the newest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Game(usize);

/// How a box of an item model may be turned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turns {
    /// About one axis, by a multiple of 22.5 degrees.
    Stepped,
    /// About one axis.
    OneAxis,
    Free,
}

impl Game {
    pub(super) fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..RELEASES.len()).map(Self)
    }

    /// The major format of its data packs.
    pub(super) fn data_format(self) -> u64 {
        RELEASES[self.0].1[0].into()
    }

    fn is_at_least(self, name: &str) -> bool {
        RELEASES[..=self.0].iter().any(|release| release.0 == name)
    }

    pub(super) fn turns(self) -> Turns {
        match (self.is_at_least("1.21.11"), self.is_at_least("1.21.6")) {
            (true, _) => Turns::Free,
            (_, true) => Turns::OneAxis,
            _ => Turns::Stepped,
        }
    }

    /// The key that holds the block's id in a block state.
    pub(super) fn block_key(self) -> &'static str {
        if self.is_at_least("26.3") { "id" } else { "Name" }
    }

    pub(super) fn data_pack_meta(self, description: &str) -> Value {
        self.meta(description, RELEASES[self.0].1)
    }

    pub(super) fn resource_pack_meta(self, description: &str) -> Value {
        self.meta(description, RELEASES[self.0].2)
    }

    fn meta(self, description: &str, format: [u32; 2]) -> Value {
        if self.is_at_least("1.21.9") {
            json!({"pack": {"description": description, "min_format": format, "max_format": format[0]}})
        } else {
            json!({"pack": {"description": description, "pack_format": format[0]}})
        }
    }
}

impl Default for Game {
    fn default() -> Self {
        Self(RELEASES.len() - 1)
    }
}

impl FromStr for Game {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        RELEASES.iter().position(|release| release.0 == text.trim()).map(Self).ok_or_else(|| {
            Diagnostic::new(format!("{text:?} is no version of Java Edition that animc writes for"))
                .with_cure(format!("give one of {}", RELEASES.map(|release| release.0).join(", ")))
        })
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(RELEASES[self.0].0)
    }
}
