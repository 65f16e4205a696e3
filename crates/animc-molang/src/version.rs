//! Engine versions, on which some rules of the language depend.

use std::fmt;
use std::str::FromStr;

/// A pack's `min_engine_version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub [u32; 3]);

impl Version {
    /// From here on, arithmetic on strings and stray tokens are errors.
    pub const STRICT_SYNTAX: Self = Self([1, 17, 40]);
    /// From here on, `a ? b : c ? d : e` nests to the right.
    pub const RIGHT_CONDITIONALS: Self = Self([1, 18, 10]);
    /// From here on, `&&` binds tighter than `||`, and `<` tighter than `==`.
    pub const C_PRECEDENCE: Self = Self([1, 18, 20]);
    /// From here on, a divisor that is not a constant keeps its sign.
    pub const SIGNED_DIVISION: Self = Self([1, 19, 60]);
    /// The newest version whose rules are known.
    pub const LATEST: Self = Self([1, 26, 40]);
}

impl Default for Version {
    fn default() -> Self {
        Self::LATEST
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Result<Vec<u32>, _> = text.trim().split('.').map(str::parse).collect();
        match parts.as_deref() {
            Ok(&[major, minor]) => Ok(Self([major, minor, 0])),
            Ok(&[major, minor, patch] | &[major, minor, patch, _]) => Ok(Self([major, minor, patch])),
            _ => Err(format!("`{text}` is not an engine version such as {}", Self::LATEST)),
        }
    }
}
