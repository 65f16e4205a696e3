//! Hierarchical interpolation: the order in which a group's frames are coded, and how each is predicted.
//!
//! The first and last frames come first. Each later one halves a gap between coded frames, breadth first, and is
//! interpolated from the coded frames around it. Interpolating damps the error in those frames, where extrapolating
//! from the past would amplify it, so smooth motion leaves residuals of 0.

use std::collections::VecDeque;

/// The two coded frames on each side, in time order. Where there is no outer one, the inner one stands twice.
pub type Neighbours = [usize; 4];

/// One frame's place in the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    pub frame: usize,
    pub neighbours: Neighbours,
}

/// The visits to `count` frames.
pub fn schedule(count: usize) -> Vec<Visit> {
    let last = count - 1;
    let mut visits = vec![Visit { frame: 0, neighbours: [0; 4] }];
    if last > 0 {
        visits.push(Visit { frame: last, neighbours: [0; 4] });
    }
    // The coded frames as a linked list.
    let (mut before, mut after) = (vec![0_u32; count], vec![last as u32; count]);
    let mut gaps = VecDeque::from([(0, last)]);
    while let Some((left, right)) = gaps.pop_front() {
        if right - left < 2 {
            continue;
        }
        let frame = (left + right) / 2;
        visits.push(Visit { frame, neighbours: [before[left] as usize, left, right, after[right] as usize] });
        (before[frame], after[frame]) = (left as u32, right as u32);
        (after[left], before[right]) = (frame as u32, frame as u32);
        gaps.extend([(left, frame), (frame, right)]);
    }
    visits
}

/// The shares of the three differences from each neighbour to the next: on a cubic, and on a straight line.
pub type Weights = [[f64; 3]; 2];

impl Visit {
    pub fn weights(&self, times: &[f64]) -> Weights {
        let at = self.neighbours.map(|frame| times[frame] - times[self.frame]);
        let gap = at[2] - at[1];
        if gap <= 0.0 {
            return [[0.0; 3]; 2];
        }
        // An outer neighbour close to its inner one would amplify their errors. The ratio is not round, so that no
        // even grid lies on the edge of the rule.
        let close = gap * 0.123;
        let used = [at[1] - at[0] > close, true, true, at[3] - at[2] > close];
        let lagrange = |this: usize| -> f64 {
            let others = (0..4).filter(|&other| other != this && used[other]);
            if used[this] { others.map(|other| at[other] / (at[other] - at[this])).product() } else { 0.0 }
        };
        [[-lagrange(0), lagrange(2) + lagrange(3), lagrange(3)], [0.0, -at[1] / gap, 0.0]]
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec4;

    use super::super::Property;
    use super::*;

    #[test]
    fn frames_come_coarse_to_fine_with_their_nearest_coded_neighbours() {
        let visits = schedule(9);
        assert_eq!(visits.iter().map(|visit| visit.frame).collect::<Vec<_>>(), [0, 8, 4, 2, 6, 1, 3, 5, 7]);
        assert_eq!(visits[6].neighbours, [1, 2, 4, 6]);
        assert_eq!(visits[8].neighbours, [5, 6, 8, 8]);
    }

    #[test]
    fn the_weights_reproduce_a_cubic_on_uneven_times() {
        let times: Vec<f64> = (0..9).map(|key| f64::from(key).powf(1.2)).collect();
        let visit = schedule(9)[6];
        let around = visit.neighbours.map(|frame| DVec4::X * times[frame].powi(3));
        let predicted = Property::Translation.predict(around, visit.weights(&times)[0]);
        assert!((predicted.x - times[3].powi(3)).abs() < 1e-9);
    }
}
