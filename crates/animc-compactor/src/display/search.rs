//! The fewest updates for one display: a shortest path in a directed acyclic graph, by dynamic programming.
//!
//! A vertex is a pose on a tick. An edge is one update: a hold and then a blend, both inside the tolerance.

use animc_core::angle_between;
use animc_display::{Fields, Update};

use super::Track;
use super::motion::{DisplayMotion, Run, Sample};
use super::overshoot::overshoots;
use crate::Effort;

/// The longest blend, in ticks. A player who comes into range during one sees its end pose until the next.
const MAX_BLEND: usize = 40;

/// With `seamless`, the track also plays right when its tick 0 runs in place of its last tick.
pub(super) fn track(motion: &DisplayMotion, seamless: bool, effort: Effort) -> Track {
    let first = motion.first();
    let plan = |opens_with_snap: bool, end: Option<Fields>| {
        let runs = motion.runs.iter().enumerate().flat_map(|(index, run)| {
            let ending =
                if index + 1 < motion.runs.len() { Ending::Jump } else { end.map_or(Ending::Free, Ending::At) };
            Search::new(motion, run, ending, effort).updates(opens_with_snap || index > 0)
        });
        Track { first, updates: runs.collect() }
    };
    if !seamless {
        return plan(false, None);
    }
    let last_run = &motion.runs[motion.runs.len() - 1];
    let (last, last_tick) = (last_run.samples[last_run.samples.len() - 1], last_run.tick(last_run.samples.len() - 1));
    // Shear can bring a part back to its first pose in another split, and a blend to the first one would wobble.
    let closes = motion.fits(&last, &first.to_affine()) && angle_between(last.fields.right, first.right) < 0.1;
    (closes.then(|| plan(false, Some(first))))
        .filter(|track| track.updates.last().is_none_or(|update| update.tick < last_tick && update.fields == first))
        .unwrap_or_else(|| plan(true, None))
}

impl Run {
    fn tick(&self, sample: usize) -> u32 {
        self.start + sample as u32
    }
}

/// What follows a run's last sample.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    /// Nothing.
    Free,
    /// A snap on the same tick.
    Jump,
    /// The first tick again, which needs exactly these fields.
    At(Fields),
}

/// A pose at which the part can be on one tick, with the cheapest known way there.
#[derive(Clone, Copy)]
struct Vertex {
    fields: Fields,
    /// Whether a snap gets it there, which uses up that tick's one update.
    snapped: bool,
    cost: u32,
    /// The vertex before, and the update that leads from it.
    way: Option<((usize, usize), Update)>,
}

impl Vertex {
    fn new(fields: Fields, snapped: bool) -> Self {
        Self { fields, snapped, cost: u32::MAX, way: None }
    }
}

struct Search<'a> {
    motion: &'a DisplayMotion<'a>,
    run: &'a Run,
    ending: Ending,
    /// How many ticks in a row a blend may fail to reach before longer ones are given up.
    patience: usize,
    /// By sample: the exact pose by a blend, the same by a snap, then poses beside it.
    vertices: Vec<Vec<Vertex>>,
}

impl<'a> Search<'a> {
    fn new(motion: &'a DisplayMotion<'a>, run: &'a Run, ending: Ending, effort: Effort) -> Self {
        let (patience, shares): (usize, &[f64]) = match effort {
            Effort::Fast => (1, &[]),
            Effort::Normal => (2, &[0.98]),
            Effort::Max => (6, &[0.98, 0.7, 0.4]),
        };
        let last = run.samples.len() - 1;
        let vertices = (0..=last).map(|index| {
            let exact = match ending {
                Ending::At(fields) if index == last => fields,
                _ => run.samples[index].fields,
            };
            let beside = shares.iter().flat_map(|&share| overshoots(motion, &run.samples, index, share));
            [Vertex::new(exact, false), Vertex::new(exact, true)]
                .into_iter()
                .chain(beside.map(|fields| Vertex::new(fields, false)))
                .collect()
        });
        Self { motion, run, ending, patience, vertices: vertices.collect() }
    }

    fn updates(mut self, opens_with_snap: bool) -> Vec<Update> {
        let last = self.vertices.len() - 1;
        self.vertices[0][usize::from(opens_with_snap)].cost = 0;
        // How far the exact pose of each sample stays unchanged.
        let mut still_until: Vec<usize> = (0..=last).collect();
        for index in (0..last).rev() {
            if self.run.samples[index].fields == self.run.samples[index + 1].fields {
                still_until[index] = still_until[index + 1];
            }
        }

        let (mut end, mut least) = ((0, 0), u32::MAX);
        // By cost, the farthest sample that a vertex holds to. Whatever costs two more to get no further is not followed,
        // or a slow drift would take quadratic time.
        let mut farthest = vec![0; last + 1];
        for (index, &still) in still_until.iter().enumerate() {
            for variant in 0..self.vertices[index].len() {
                let vertex = self.vertices[index][variant];
                let lags = |cost: u32| cost.checked_sub(2).is_some_and(|less| farthest[less as usize] > index);
                if vertex.cost >= least || lags(vertex.cost) || self.is_outdone(index, variant) {
                    continue;
                }
                let matrix = vertex.fields.to_affine();
                let later = self.run.samples[still + 1..].iter();
                let held = still + later.take_while(|sample| self.motion.fits(sample, &matrix)).count();
                farthest[vertex.cost as usize] = farthest[vertex.cost as usize].max(held);
                let ends = match self.ending {
                    Ending::Free => held == last,
                    Ending::Jump => held == last || (vertex.snapped && index + 1 == last),
                    Ending::At(fields) => held == last && vertex.fields == fields,
                };
                if ends {
                    (end, least) = ((index, variant), vertex.cost);
                } else if index < last {
                    self.leave((index, variant), still.min(last - 1));
                    if held > still {
                        self.leave((index, variant), held.min(last - 1));
                    }
                }
            }
        }

        let way = |(index, variant): (usize, usize)| self.vertices[index][variant].way;
        let mut updates: Vec<Update> =
            std::iter::successors(way(end), |&(from, _)| way(from)).map(|(_, update)| update).collect();
        updates.extend(opens_with_snap.then(|| Update::snap(self.run.start, self.run.samples[0].fields)));
        updates.reverse();
        updates
    }

    /// A snap is of no use where a blend reaches the same pose as cheaply.
    fn is_outdone(&self, index: usize, variant: usize) -> bool {
        let vertices = &self.vertices[index];
        vertices[variant].snapped && vertices[0].cost <= vertices[variant].cost
    }

    /// Tries every blend that sets out from a vertex's pose at sample `departure`.
    fn leave(&mut self, from: (usize, usize), departure: usize) {
        let origin = self.vertices[from.0][from.1];
        // The blend cannot share a tick with the snap before it. It is sent on the next, as if it were one tick old.
        let late = origin.snapped && departure == from.0;
        let (tick, delay) = (self.run.tick(departure + usize::from(late)), -i32::from(late));
        let cost = origin.cost + 1;
        let mut failures = 0;
        for arrival in departure + 1..self.vertices.len().min(departure + MAX_BLEND + 1) {
            let snaps = late && arrival == departure + 1;
            let (mut tried, mut reached) = (false, false);
            for variant in 0..self.vertices[arrival].len() {
                let target = self.vertices[arrival][variant];
                // An update that changes no field would replay the last blend.
                if target.snapped != snaps || target.cost <= cost || (target.fields == origin.fields && !snaps) {
                    continue;
                }
                tried = true;
                if self.blend_fits(&origin.fields, &target.fields, &self.run.samples[departure..=arrival]) {
                    reached = true;
                    let blend = Update { tick, fields: target.fields, duration: (arrival - departure) as u32, delay };
                    let update = if snaps { Update::snap(tick, target.fields) } else { blend };
                    self.vertices[arrival][variant] = Vertex { cost, way: Some((from, update)), ..target };
                }
            }
            failures = if reached { 0 } else { failures + usize::from(tried) };
            if failures >= self.patience {
                break;
            }
        }
    }

    fn blend_fits(&self, from: &Fields, to: &Fields, samples: &[Sample]) -> bool {
        let span = samples.len() - 1;
        // The middle is the likeliest to fail.
        (span.div_ceil(2)..span)
            .chain(1..span.div_ceil(2))
            .all(|step| self.motion.fits(&samples[step], &from.blend(to, step as f64 / span as f64).to_affine()))
    }
}
