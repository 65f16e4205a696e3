//! Where the bytes of an input go.

use animc_core::{Asset, Result};

use crate::Input;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SizeShare {
    pub name: String,
    pub bytes: u64,
}

/// The parts of an input that was read as `asset`. They add up to its size; a text file or a `.blend` has none.
pub fn size_shares(input: &Input, asset: &Asset) -> Result<Vec<SizeShare>> {
    let (mut sizes, rest) = (input.format.sizes)(input, asset)?;
    // Views or entries that overlap would count twice.
    let left = input.size().checked_sub(sizes.iter().fold(0, |sum, (_, bytes)| bytes.saturating_add(sum)));
    let Some(left) = left.filter(|_| !sizes.is_empty()) else { return Ok(Vec::new()) };
    sizes.push((rest.to_owned(), left));
    Ok(sizes.into_iter().filter(|&(_, bytes)| bytes > 0).map(|(name, bytes)| SizeShare { name, bytes }).collect())
}
