//! Finds the clock on which some key times are whole ticks.

use animc_format::codec::Grid;

const COMMON_RATES: [f64; 9] = [24.0, 30.0, 25.0, 20.0, 60.0, 50.0, 120.0, 24_000.0 / 1001.0, 30_000.0 / 1001.0];
/// For single-precision times that fit no clock, whose last bits are then written out.
const ROUGH_RATE: f64 = 1000.0;
/// For other times that fit no clock. Its tick is far below the lead with which a jump takes effect.
const FINE_RATE: f64 = (1 << 28) as f64;

pub(super) fn fit(times: &[f64], frame_rate: Option<f64>) -> Grid {
    let single = times.iter().all(|&time| f64::from(time as f32) == time);
    let shortest = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).fold(f64::MAX, f64::min);
    let fits = |rate: &f64| {
        let slack = |time: f64| if single { (2e-6 + time.abs() * 4e-7).min(0.02 / rate) } else { 1e-11 };
        shortest * rate > 0.9 && times.iter().all(|&time| (time - (time * rate).round() / rate).abs() <= slack(time))
    };
    let bases = || frame_rate.into_iter().chain(COMMON_RATES).chain([(1.0 / shortest).round().max(1.0), 100.0, 1000.0]);
    let mut rates = (0..=8).flat_map(|halvings| bases().map(move |rate| rate * f64::from(1 << halvings)));
    let rate =
        rates.find(|rate| *rate < FINE_RATE && fits(rate)).unwrap_or(if single { ROUGH_RATE } else { FINE_RATE });

    let mut ticks: Vec<i64> = times.iter().map(|time| (time * rate).round() as i64).collect();
    if !single {
        // Times that differ by less than a tick must still differ, since no three keys may share one.
        for key in 1..ticks.len() {
            ticks[key] = ticks[key].max(ticks[key - 1] + i64::from(times[key] > times[key - 1]));
        }
    }
    let nudge = |(&time, &tick): (&f64, &i64)| {
        i64::from((time as f32).to_bits().wrapping_sub(((tick as f64 / rate) as f32).to_bits()) as i32)
    };
    let mut nudges: Vec<i64> = if single { times.iter().zip(&ticks).map(nudge).collect() } else { Vec::new() };
    if nudges.iter().all(|&nudge| nudge == 0) {
        nudges.clear();
    }
    Grid { rate, ticks, single, nudges }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn single_precision_times_come_back_to_the_bit() {
        let frames: Vec<f64> = (1..50).map(|frame| f64::from(frame as f32 / 24.0)).collect();
        let grid = fit(&frames, None);
        assert_eq!((grid.rate, grid.nudges.len(), grid.times().unwrap()), (24.0, 0, frames));

        let odd = [-0.3_f32, -1e-7, 0.0, 0.123_456_7, 0.123_456_7, 901.5].map(f64::from);
        assert_eq!(fit(&odd, None).times().unwrap(), odd);
    }

    #[test]
    fn times_closer_than_the_finest_tick_stay_apart() {
        let times = [0.0, 0.3, 0.3, 0.3 + 1e-12, 0.3 + 2e-12, 1.0];
        let back = fit(&times, None).times().unwrap();
        assert!(back[1] == back[2] && back[2] < back[3] && back[3] < back[4]);
        assert!(back.iter().zip(times).all(|(back, time)| (back - time).abs() < 1e-8));
    }

    #[test]
    fn half_frames_use_the_frame_rate_of_the_clip() {
        let rate = 30.0 / f64::from(1.001_f32);
        let times = [0.0, 1.0, 30.5, 30.5, 60.0].map(|frame| frame / rate);
        let grid = fit(&times, Some(rate));
        assert_eq!((&grid.ticks[..], grid.times().unwrap()), (&[0, 2, 61, 61, 120][..], times.to_vec()));
    }
}
