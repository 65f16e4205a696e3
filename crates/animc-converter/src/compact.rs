//! Makes an `.animc` or a pack smaller in its own format.

use animc_core::{Diagnostic, Result};
use animc_files::Written;

use crate::formats::{animc, bedrock};
use crate::{BedrockOptions, Family, Input, WriteOptions};

/// The share of an `.animc`'s bytes, or of a pack's keys, that is worth saving.
const WORTH_SAVING: f64 = 0.1;
/// Fewer bytes or keys than this are not, whatever their share.
const LEAST_SAVING: f64 = 20.0;

/// The smaller input, and the share of it that this saves.
pub fn compact(input: &Input, read: &BedrockOptions, options: &WriteOptions) -> Result<(Written, f64)> {
    let (written, [before, after]) = with_sizes(input, read, options)?;
    Ok((written, if before > 0.0 { 1.0 - after / before } else { 0.0 }))
}

/// The smaller input, and its bytes or keys before and after.
fn with_sizes(input: &Input, read: &BedrockOptions, options: &WriteOptions) -> Result<(Written, [f64; 2])> {
    Ok(match input.format.family {
        Family::Animc => {
            let written = animc::compact(input, options)?;
            let sizes = [input.size(), written.content.bytes()].map(|bytes| bytes as f64);
            (written, sizes)
        }
        Family::Bedrock => {
            let (written, keys) = bedrock::decimate(input, read, options.tolerance, options.shell)?;
            (written, keys.map(|keys| keys as f64))
        }
        Family::Source | Family::Blockbench => {
            let help = "`animc convert` makes a small file from a source like this";
            return Err(Diagnostic::new("`compact` takes .animc files and Bedrock packs").with_cure(help));
        }
    })
}

/// Whether an input of which [`compact`] saves the share `saved` should be compacted.
///
/// A fresh tolerance also saves something on a file that has spent one already, by adding its error to that one. Such
/// a file has next to nothing to give at half the tolerance, where one that is finer than it need be still has.
pub fn is_worth_compacting(input: &Input, read: &BedrockOptions, options: &WriteOptions, saved: f64) -> Result<bool> {
    if saved <= WORTH_SAVING {
        return Ok(false);
    }
    let mut finer = options.clone();
    if options.animc.scales_tolerance && input.format.family == Family::Animc {
        finer.tolerance = animc::default_tolerance(&*animc::open(input)?.to_asset()?);
    }
    finer.tolerance = finer.tolerance.same_unit(finer.tolerance.metres() / 2.0);
    finer.animc.scales_tolerance = false;
    let is_worth_it = |[before, after]: [f64; 2]| before - after > (before * WORTH_SAVING).max(LEAST_SAVING);
    Ok(with_sizes(input, read, &finer).is_ok_and(|(_, sizes)| is_worth_it(sizes)))
}
