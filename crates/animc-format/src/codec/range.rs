//! An adaptive binary range coder, and the integers built on it.

use std::hint::select_unpredictable;

use animc_core::Result;

use super::contexts::{CONTEXT_COUNT, Contexts, RESIDUALS};
use super::priors::PRIORS;
use crate::malformed;

/// The range is topped up with a byte whenever it falls below this.
const LOW_RANGE: u32 = 1 << 24;
/// The decoder takes the bytes after a stream to be 0, so a writer may leave out this many.
const IMPLIED_BYTES: usize = 4;
/// No number has more bits than this.
const MAX_BITS: u32 = 48;

/// The chance of a 1 in one context, in 65,536ths, and how many bits that guess is worth.
#[derive(Clone, Copy)]
struct Guess {
    chance: u16,
    weight: u8,
}

impl Guess {
    const MAX_WEIGHT: u8 = 128;

    const PRIORS: [Self; CONTEXT_COUNT] = {
        let mut guesses = [Self { chance: 0, weight: 0 }; CONTEXT_COUNT];
        let mut context = 0;
        while context < CONTEXT_COUNT {
            let weight = if context < RESIDUALS { 8 } else { 48 };
            guesses[context] = Self { chance: PRIORS[context] as u16 * 256 + 128, weight };
            context += 1;
        }
        guesses
    };

    /// Multiplying by these and shifting divides any 16-bit number exactly, and takes less time.
    const RECIPROCALS: [u32; 256] = {
        let (mut all, mut weight) = ([0; 256], 2);
        while weight < 256 {
            all[weight] = u32::MAX / weight as u32 + 1;
            weight += 1;
        }
        all
    };

    #[inline]
    fn learn(&mut self, bit: bool) {
        // The bits are hard to foresee, so nothing branches on them.
        let flip = if bit { u16::MAX } else { 0 };
        let other = self.chance ^ flip;
        let share = (u64::from(other) * u64::from(Self::RECIPROCALS[usize::from(self.weight)])) >> 32;
        self.chance = (other - share as u16) ^ flip;
        self.weight = (self.weight + 1).min(Self::MAX_WEIGHT);
    }
}

/// Writes the value that it is given, or ignores it and reads one. Either way it returns the value in the stream.
pub(crate) trait Coder {
    const READS: bool = false;

    /// A bit under an adaptive context.
    fn bit(&mut self, context: usize, bit: bool) -> bool;

    /// A bit that is as often 0 as 1.
    fn even_bit(&mut self, bit: bool) -> bool;

    /// An error once a reader has run past its bytes. Loops check it, so a short stream cannot ask for long work.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The low `count` bits of `value`, highest first.
    #[inline]
    fn even_bits(&mut self, count: u32, value: u64) -> u64 {
        (0..count).rev().fold(0, |bits, place| bits << 1 | u64::from(self.even_bit(value >> place & 1 == 1)))
    }

    /// A number up to `max`, as that many 1s and, below `max`, a 0.
    #[inline(always)]
    fn unary(&mut self, contexts: Contexts, value: u32, max: u32) -> u32 {
        let mut count = 0;
        while count < max && self.bit(contexts.nth(count as usize), count < value) {
            count += 1;
        }
        count
    }

    /// Its length in bits, in unary, and then the bits below its highest.
    fn unsigned(&mut self, contexts: Contexts, value: u64) -> u64 {
        match self.unary(contexts, u64::BITS - value.leading_zeros(), MAX_BITS) {
            0 => 0,
            length => 1 << (length - 1) | self.even_bits(length - 1, value),
        }
    }

    /// Its size and then, unless that is 0, its sign.
    fn signed(&mut self, contexts: Contexts, value: i64) -> i64 {
        let size = self.unsigned(contexts, value.unsigned_abs()) as i64;
        if size != 0 && self.even_bit(value < 0) { -size } else { size }
    }

    /// An unsigned number that must lie below `bound`.
    fn below(&mut self, contexts: Contexts, value: usize, bound: usize, what: &str) -> Result<usize> {
        let value = self.unsigned(contexts, value as u64);
        self.check()?;
        usize::try_from(value).ok().filter(|&value| value < bound).ok_or_else(|| out_of_range(what))
    }

    /// A number within `bound` of 0, as its difference from `expected`.
    fn near(&mut self, contexts: Contexts, value: i32, expected: i32, bound: i32, what: &str) -> Result<i32> {
        let value = i64::from(expected) + self.signed(contexts, i64::from(value - expected));
        if value.abs() <= i64::from(bound) { Ok(value as i32) } else { Err(out_of_range(what)) }
    }
}

pub(crate) fn out_of_range(what: &str) -> animc_core::Diagnostic {
    malformed(format_args!("{what} is out of range"))
}

pub(crate) struct Encoder {
    guesses: [Guess; CONTEXT_COUNT],
    bytes: Vec<u8>,
    low: u64,
    range: u32,
}

impl Encoder {
    pub fn new() -> Self {
        Self { guesses: Guess::PRIORS, bytes: Vec::new(), low: 0, range: u32::MAX }
    }

    /// Ends on the roundest number in the range, whose trailing zero bytes need not be written.
    pub fn finish(mut self) -> Vec<u8> {
        let top = self.low + u64::from(self.range) - 1;
        let round = if top >> 32 << 32 >= self.low { 32 } else { 24 };
        self.low = top >> round << round;
        self.shift();
        if round == 32 {
            self.bytes.pop();
        }
        self.bytes
    }

    /// A 1 takes the part of the range below `split`.
    #[inline]
    fn narrow(&mut self, split: u32, bit: bool) {
        self.low += u64::from(select_unpredictable(bit, 0, split));
        self.range = select_unpredictable(bit, split, self.range - split);
        while self.range < LOW_RANGE {
            self.shift();
            self.range <<= 8;
        }
    }

    fn shift(&mut self) {
        if self.low >> 32 != 0 {
            for byte in self.bytes.iter_mut().rev() {
                *byte = byte.wrapping_add(1);
                if *byte != 0 {
                    break;
                }
            }
        }
        self.bytes.push((self.low >> 24) as u8);
        self.low = (self.low & 0x00FF_FFFF) << 8;
    }
}

impl Coder for Encoder {
    #[inline(always)]
    fn bit(&mut self, context: usize, bit: bool) -> bool {
        self.narrow((self.range >> 16) * u32::from(self.guesses[context].chance), bit);
        self.guesses[context].learn(bit);
        bit
    }

    #[inline]
    fn even_bit(&mut self, bit: bool) -> bool {
        self.narrow(self.range >> 1, bit);
        bit
    }
}

pub(crate) struct Decoder<'a> {
    guesses: [Guess; CONTEXT_COUNT],
    bytes: &'a [u8],
    position: usize,
    code: u32,
    range: u32,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut decoder = Self { guesses: Guess::PRIORS, bytes, position: 0, code: 0, range: u32::MAX };
        (0..4).for_each(|_| decoder.shift());
        decoder
    }

    #[inline]
    fn shift(&mut self) {
        self.code = self.code << 8 | u32::from(self.bytes.get(self.position).copied().unwrap_or(0));
        self.position += 1;
    }

    #[inline]
    fn narrow(&mut self, split: u32) -> bool {
        let bit = self.code < split;
        self.code -= select_unpredictable(bit, 0, split);
        self.range = select_unpredictable(bit, split, self.range - split);
        while self.range < LOW_RANGE {
            self.shift();
            self.range <<= 8;
        }
        bit
    }
}

impl Coder for Decoder<'_> {
    const READS: bool = true;

    #[inline(always)]
    fn bit(&mut self, context: usize, _: bool) -> bool {
        let bit = self.narrow((self.range >> 16) * u32::from(self.guesses[context].chance));
        self.guesses[context].learn(bit);
        bit
    }

    #[inline]
    fn even_bit(&mut self, _: bool) -> bool {
        self.narrow(self.range >> 1)
    }

    fn check(&self) -> Result<()> {
        if self.position > self.bytes.len() + IMPLIED_BYTES { Err(malformed("a stream is cut short")) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::contexts::TICK_STEP;
    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn numbers_come_back(numbers in prop::collection::vec((any::<i64>(), 17..64_u32), 0..200)) {
            let numbers: Vec<i64> = numbers.into_iter().map(|(number, shift)| number >> shift).collect();
            let mut encoder = Encoder::new();
            for &number in &numbers {
                encoder.signed(TICK_STEP, number);
            }
            let bytes = encoder.finish();
            let mut decoder = Decoder::new(&bytes);
            let read: Vec<i64> = numbers.iter().map(|_| decoder.signed(TICK_STEP, 0)).collect();
            prop_assert_eq!(read, numbers);
            prop_assert!(decoder.check().is_ok());
        }
    }

    #[test]
    fn learning_divides_as_the_specification_does() {
        for (weight, chance) in
            (8..=128).flat_map(|weight| (0..=u16::MAX).step_by(7).map(move |chance| (weight, chance)))
        {
            let [mut up, mut down] = [Guess { chance, weight }; 2];
            up.learn(true);
            down.learn(false);
            let weight = u16::from(weight);
            assert_eq!((up.chance, down.chance), (chance + (u16::MAX - chance) / weight, chance - chance / weight));
        }
    }

    #[test]
    fn reading_past_the_end_is_noticed() {
        let mut decoder = Decoder::new(&[7]);
        decoder.even_bits(32, 0);
        assert!(decoder.check().is_err());
    }
}
