//! Seeded damage to a file: to its bytes, and to the numbers, strings and lines of its text.

const NUMBERS: [&str; 16] = [
    "0",
    "-1",
    "1",
    "2",
    "7",
    "-0.0",
    "0.5",
    "255",
    "65536",
    "4294967295",
    "18446744073709551616",
    "1e9",
    "-1e38",
    "1e308",
    "1e999",
    "1e-320",
];
const VALUES: [&str; 10] =
    ["null", "true", "[]", "{}", "\"\"", "[[0]]", "\"../..\"", "\"\\ud800\"", "\"剑 \\u0000\"", "\"math.sqrt(-1)/0\""];

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % count.max(1) as u64) as usize
    }

    /// `seed` with one to three changes.
    pub fn mutated(&mut self, seed: &[u8]) -> Vec<u8> {
        let mut bytes = seed.to_vec();
        for _ in 0..[1, 1, 2, 3][self.below(4)] {
            self.change(&mut bytes);
        }
        bytes
    }

    fn change(&mut self, bytes: &mut Vec<u8>) {
        if bytes.is_empty() {
            return;
        }
        let at = self.below(bytes.len());
        let is_text = bytes[at..].iter().take(16).all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
        let stretch = at..bytes.len().min(at + 1 + self.below(24));
        let number = |byte: &u8| byte.is_ascii_digit() || b".-".contains(byte);
        let word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._:".contains(byte);
        let (range, new): (_, Vec<u8>) = match self.below(if is_text { 24 } else { 8 }) {
            0..4 => (at..at + 1, vec![bytes[at] ^ (1 << self.below(8))]),
            4 => (stretch.clone(), vec![[0, 0x7F, 0xFF][self.below(3)]; stretch.len()]),
            5 => (at..at, bytes[stretch].repeat([1, 2, 600][self.below(3)])),
            6 => (if self.below(4) == 0 { at..bytes.len() } else { stretch }, Vec::new()),
            7 => (at..at + 1, vec![self.below(256) as u8]),
            8..16 => (run(bytes, at, number), NUMBERS[self.below(NUMBERS.len())].into()),
            16..18 => (run(bytes, at, number), VALUES[self.below(VALUES.len())].into()),
            // A name from elsewhere makes cycles, repeats and references of the wrong kind.
            18..22 => (run(bytes, at, word), bytes[run(bytes, self.below(bytes.len()), word)].to_vec()),
            _ => (run(bytes, at, |&byte| byte != b'\n'), Vec::new()),
        };
        bytes.splice(range, new);
    }
}

/// The first run of bytes that `fits`, at or after `at`.
fn run(bytes: &[u8], at: usize, fits: impl Fn(&u8) -> bool) -> std::ops::Range<usize> {
    let inside = bytes[at..].iter().position(&fits).map_or(at, |found| at + found);
    let before = bytes[..inside].iter().rev().take_while(|byte| fits(byte)).count();
    inside - before..inside + bytes[inside..].iter().take_while(|byte| fits(byte)).count()
}
