//! The frame rate that a clip was most likely made at, for formats that do not store one.

use animc_display::TICKS_PER_SECOND;

const USUAL_RATES: [f64; 7] = [TICKS_PER_SECOND, 24.0, 25.0, 30.0, 50.0, 60.0, 120.0];
/// How far from its frame a key may lie, in seconds. Packs round their times to three decimals or more.
const ROUNDING: f64 = 6e-4;

/// The highest rate that has a key on most frames; or else the lowest that has a frame on each key; or else the game's.
pub fn of_keys(times: &[f64], duration: f64) -> f64 {
    let on_frames =
        |rate: f64| times.iter().filter(|&time| (time - (time * rate).round() / rate).abs() < ROUNDING).count();
    let is_baked = |&rate: &f64| on_frames(rate) as f64 >= (0.75 * (duration * rate + 1.0)).max(3.0);
    let holds_all = |&rate: &f64| rate <= 60.0 && on_frames(rate) == times.len();
    let mut rates = USUAL_RATES.into_iter();
    rates.clone().rfind(is_baked).or_else(|| rates.find(holds_all)).unwrap_or(TICKS_PER_SECOND)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_between_frames_and_sparse_keys_leave_the_rate_as_it_was() {
        let frames = |rate: f64| (0..=rate as u32).map(move |frame| f64::from(frame) / rate);
        assert_eq!([30.0, 120.0].map(|rate| of_keys(&Vec::from_iter(frames(rate)), 1.0)), [30.0, 120.0]);
        assert_eq!(of_keys(&Vec::from_iter(frames(24.0).chain([0.0104, 0.0208, 0.33])), 1.0), 24.0);
        assert_eq!(
            [of_keys(&[0.0, 0.2917, 1.0], 1.0), of_keys(&[0.0, 0.123], 1.0), of_keys(&[], 4.0)],
            [24.0, 20.0, 20.0]
        );
    }
}
