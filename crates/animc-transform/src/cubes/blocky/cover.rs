//! Greedy cover of voxels by boxes.
//!
//! The next box is the one, of any grid, whose voxels are worth most; those are then worth nothing, so boxes may overlap. In
//! a grid it is found by coordinate ascent from several seeds: along one axis at a time, Kadane's algorithm picks the best
//! run of slices, and a summed-volume table gives each slice's worth at once.

use glam::UVec3;
use rayon::prelude::*;

use super::voxels::{Grid, cells_between};

/// A box worth less than five voxels of a thick part's surface would be a crumb.
const LEAST_WORTH: i32 = 30;
const SEEDS: usize = 24;

/// The voxels from `low` up to `high`.
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    pub low: UVec3,
    pub high: UVec3,
    worth: i32,
}

/// At most `budget` boxes, each with the index of its grid.
pub(super) fn boxes(grids: &mut [Grid], budget: usize) -> Vec<(usize, Block)> {
    let mut next: Vec<Block> = grids.par_iter().map(best_block).collect();
    // A piece's first box is wanted however small: it may be an eye, or join two larger parts.
    for block in next.iter_mut().filter(|block| block.worth > 0) {
        block.worth = block.worth.saturating_mul(4).max(LEAST_WORTH);
    }
    let mut found = Vec::new();
    while found.len() < budget
        && let Some((index, &block)) = next.iter().enumerate().max_by_key(|(_, block)| block.worth)
        && block.worth >= LEAST_WORTH
    {
        found.push((index, block));
        let grid = &mut grids[index];
        for cell in cells_between(block.low, block.high) {
            let index = grid.index(cell);
            grid.worths[index] = 0;
        }
        next[index] = best_block(grid);
    }
    found.sort_by_key(|(index, _)| *index);
    found
}

fn best_block(grid: &Grid) -> Block {
    let table = SummedVolume::of(grid);
    let wanted: Vec<u32> = (0..).zip(&grid.worths).filter(|(_, worth)| **worth > 0).map(|(index, _)| index).collect();
    let mut best = Block::default();
    for (number, &seed) in wanted.iter().step_by(wanted.len().div_ceil(SEEDS).max(1)).enumerate() {
        let low = UVec3::new(
            seed % grid.counts.x,
            seed / grid.counts.x % grid.counts.y,
            seed / grid.counts.x / grid.counts.y,
        );
        let mut block = Block { low, high: low + 1, worth: 0 };
        let mut idle = 0;
        for axis in (0..3).cycle().skip(number % 3) {
            let run = table.best_run(block, axis);
            idle = if run.worth > block.worth { 0 } else { idle + 1 };
            if idle == 2 {
                break;
            }
            block = run;
        }
        if block.worth > best.worth {
            best = block;
        }
    }
    best
}

/// For each corner of the grid, the worth of all voxels below it on all three axes.
struct SummedVolume {
    sums: Vec<i32>,
    counts: UVec3,
    strides: UVec3,
}

impl SummedVolume {
    fn of(grid: &Grid) -> Self {
        let corners = grid.counts + 1;
        let strides = UVec3::new(1, corners.x, corners.x * corners.y);
        let [_, row, layer] = strides.to_array().map(|stride| stride as usize);
        let mut sums = vec![0; corners.element_product() as usize];
        for (number, worths) in (0..).zip(grid.worths.chunks(grid.counts.x as usize)) {
            let start = strides.dot(UVec3::new(1, number % grid.counts.y + 1, number / grid.counts.y + 1)) as usize;
            let mut along = 0;
            for (at, worth) in (start..).zip(worths) {
                along += worth;
                sums[at] = along + sums[at - row] + sums[at - layer] - sums[at - row - layer];
            }
        }
        Self { sums, counts: grid.counts, strides }
    }

    /// The block with its best ends along one axis.
    fn best_run(&self, block: Block, axis: usize) -> Block {
        let [u, v] = [(axis + 1) % 3, (axis + 2) % 3]
            .map(|other| [block.low, block.high].map(|end| end[other] * self.strides[other]));
        let below = |end: u32| {
            let at = |u: u32, v: u32| self.sums[(end * self.strides[axis] + u + v) as usize];
            at(u[1], v[1]) - at(u[0], v[1]) - at(u[1], v[0]) + at(u[0], v[0])
        };
        let (mut best, mut start, mut least) = (Block { worth: i32::MIN, ..block }, 0, 0);
        for end in 1..=self.counts[axis] {
            let sum = below(end);
            if sum - least > best.worth {
                best.worth = sum - least;
                (best.low[axis], best.high[axis]) = (start, end);
            }
            if sum <= least {
                (start, least) = (end, sum);
            }
        }
        best
    }
}
