//! Lengths that carry their unit.

use std::fmt;
use std::str::FromStr;

use crate::Diagnostic;

/// Minecraft pixels in a metre, which is one block.
pub const PIXELS_PER_METRE: f64 = 16.0;

const UNITS: [(&str, f64); 4] = [("mm", 1000.0), ("cm", 100.0), ("px", PIXELS_PER_METRE), ("m", 1.0)];

/// A length such as a tolerance, parsed from `1mm`, `2cm`, `0.5m` or `0.1px`. It prints in the unit it was given in.
#[derive(Clone, Copy, Debug)]
pub struct Length {
    metres: f64,
    unit: usize,
}

impl Length {
    /// A length that prints in millimetres.
    pub const fn from_mm(mm: f64) -> Self {
        Self::of(mm, 0)
    }

    /// A length that prints in centimetres.
    pub const fn from_cm(cm: f64) -> Self {
        Self::of(cm, 1)
    }

    /// A length that prints in pixels.
    pub const fn from_px(px: f64) -> Self {
        Self::of(px, 2)
    }

    /// A length that prints in metres.
    pub const fn from_metres(metres: f64) -> Self {
        Self::of(metres, 3)
    }

    const fn of(amount: f64, unit: usize) -> Self {
        Self { metres: amount / UNITS[unit].1, unit }
    }

    /// Another length, given in metres, that prints in this one's unit: an error beside its tolerance.
    #[must_use]
    pub const fn same_unit(self, metres: f64) -> Self {
        Self { metres, unit: self.unit }
    }

    /// The length in metres.
    pub const fn metres(self) -> f64 {
        self.metres
    }

    /// The length in pixels.
    pub const fn px(self) -> f64 {
        self.metres * PIXELS_PER_METRE
    }
}

impl PartialEq for Length {
    fn eq(&self, other: &Self) -> bool {
        self.metres == other.metres
    }
}

impl FromStr for Length {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let refuse = |why: &str, help: &str| Diagnostic::new(format!("the length {text:?} {why}")).with_cure(help);
        let example = "write it like 1mm, 2cm, 0.5m or 0.1px";
        let plain = text.trim().to_lowercase();
        if plain.contains(',') {
            return Err(refuse("has a comma", "write decimals with a point, like 0.5mm"));
        }
        let (unit, number) = (0..UNITS.len())
            .find_map(|unit| Some((unit, plain.strip_suffix(UNITS[unit].0)?)))
            .ok_or_else(|| refuse("has no known unit", example))?;
        match number.trim().parse::<f64>() {
            Ok(amount) if amount.is_finite() && amount > 0.0 => Ok(Self::of(amount, unit)),
            Ok(_) => Err(refuse("is not a finite number above 0", example)),
            Err(_) => Err(refuse("is not a number and a unit", example)),
        }
    }
}

/// Three significant digits, in plain decimals.
impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, per_metre) = UNITS[self.unit];
        let amount = self.metres * per_metre;
        let decimals = (2.0 - libm::log10(amount.abs()).floor()).clamp(0.0, 6.0) as usize;
        let digits = format!("{amount:.decimals$}");
        let digits = if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
        f.pad(&format!("{digits} {name}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_parses() {
        for (text, metres) in [("1mm", 0.001), ("2 CM", 0.02), (" 0.5m", 0.5), ("4px", 0.25), ("1e-1mm", 0.0001)] {
            assert_eq!(text.parse::<Length>().unwrap().metres(), metres, "{text}");
        }
    }

    #[test]
    fn doubtful_lengths_are_refused_with_their_cause() {
        for (text, cause) in
            [("0,5mm", "comma"), ("1", "unit"), ("0mm", "above 0"), ("infm", "finite"), ("1km", "number")]
        {
            assert!(text.parse::<Length>().unwrap_err().message().contains(cause), "{text}");
        }
    }

    #[test]
    fn errors_print_in_the_unit_of_their_tolerance() {
        assert_eq!(Length::from_px(0.1).same_unit(0.00587).to_string(), "0.0939 px");
        assert_eq!(Length::from_mm(100.0).to_string(), "100 mm");
        assert_eq!(Length::from_mm(0.0).to_string(), "0 mm");
    }
}
