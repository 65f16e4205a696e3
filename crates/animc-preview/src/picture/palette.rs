//! Colour quantisation for a GIF, by greedy farthest-point sampling with each colour weighted by its count's root.

use std::collections::{BTreeMap, HashMap};

type Colour = [u8; 3];

/// One index of the 256 stays free, for the pixels that did not change.
const COLOURS: usize = 255;

pub struct Palette {
    pub colours: Vec<Colour>,
    nearest: HashMap<Colour, u8>,
}

fn distance(a: Colour, b: Colour) -> u64 {
    (0..3).map(|channel| u64::from(a[channel].abs_diff(b[channel])).pow(2)).sum()
}

impl Palette {
    /// Takes in turn the colour that is served worst, so that a small green eye is kept as well as a large grey floor.
    pub fn choose(pixels: impl Iterator<Item = Colour>) -> Self {
        let mut counts: BTreeMap<Colour, u64> = BTreeMap::new();
        pixels.for_each(|colour| *counts.entry(colour).or_default() += 1);
        let mut candidates = Vec::from_iter(counts.into_iter().map(|(colour, count)| (colour, count.isqrt(), 1 << 20)));
        let mut colours = Vec::new();
        while colours.len() < COLOURS
            && let Some(&(chosen, ..)) = candidates.iter().max_by_key(|(_, weight, error)| weight * error)
        {
            colours.push(chosen);
            candidates.iter_mut().for_each(|(colour, _, error)| *error = distance(*colour, chosen).min(*error));
            // Shades that no eye tells apart only make the file larger.
            candidates.retain(|&(.., error)| error > 6);
        }
        Self { colours, nearest: HashMap::new() }
    }

    pub fn index(&mut self, colour: Colour) -> u8 {
        let entries = (0..=u8::MAX).zip(&self.colours);
        let search = || entries.min_by_key(|&(_, &other)| distance(colour, other)).map_or(0, |found| found.0);
        *self.nearest.entry(colour).or_insert_with(search)
    }
}
