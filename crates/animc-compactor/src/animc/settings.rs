//! What each effort spends its time on. The numbers were tuned on the benchmark.

use super::Options;
use crate::Effort;

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub closed_loop: bool,
    /// Rounds of balancing the nodes' weights, and the sets of made-up errors that each tries at a frame.
    pub rounds: usize,
    pub draws: usize,
    /// The typical squared error, as a share of a node's limit, that balancing aims at.
    pub load: f64,
    /// How much a channel's own error counts beside what is left of it once others have answered it.
    pub stiffness: f64,
    /// How many more than one try a node may take, on average, before the steps are made finer.
    pub patience: f64,
    /// How many rungs coarser than the frames before it a frame is first tried.
    pub optimism: i32,
    /// Whether the first run checks the times between frames as it goes.
    pub watches_gaps: bool,
    /// How far, in steps, a silent channel leans towards 0. Each frame is tried with each, and keeps the cheapest.
    pub dead_zones: &'static [f64],
}

impl Settings {
    /// A clip is searched with each of these, and keeps its smallest stream.
    pub fn portfolio(options: &Options) -> Vec<Self> {
        let closed_loop = !options.open_loop && options.effort > Effort::Fast;
        let normal = Self {
            closed_loop,
            rounds: 1,
            draws: 8,
            load: 0.35,
            stiffness: 0.06,
            // A node's second choice helps those below it only where they answer it.
            patience: if closed_loop { 1.4 } else { 0.0 },
            optimism: 1,
            watches_gaps: true,
            dead_zones: &[0.42],
        };
        let thorough = Self {
            rounds: 3,
            draws: 12,
            patience: if closed_loop { 6.0 } else { 0.0 },
            dead_zones: &[0.3, 0.55, 0.8],
            ..normal
        };
        match options.effort {
            Effort::Fast => vec![Self { draws: 4, patience: 0.0, optimism: 0, watches_gaps: false, ..normal }],
            Effort::Normal => vec![normal],
            Effort::Max if !closed_loop => vec![normal, thorough, Self { load: 0.18, ..thorough }],
            Effort::Max => vec![
                normal,
                thorough,
                Self { stiffness: 0.025, ..thorough },
                Self { stiffness: 0.17, ..thorough },
                Self { load: 0.18, ..thorough },
            ],
        }
    }
}
