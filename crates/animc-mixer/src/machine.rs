//! The state machine of one layer. Each step advances the phases (normalised times) of the states in its cross-fade
//! stack, fires the events that they pass, drops what has faded out, and pushes the target of one transition.

use animc_core::{Event, LoopMode};

use crate::{ClipSource, Layer, Tree};

/// How early a clip counts as ended and an event as reached (in cycles), and a fade as done (in seconds). With it, a
/// clip of ten ticks ends on the tenth in every runtime, however that one rounds.
pub const SLACK: f64 = 1e-4;
/// The seconds that a clip of no length, a pose, takes to end.
pub const SHORTEST_CYCLE: f64 = 1e-3;
/// The states that can be in one layer's cross-fade at once. While there are so many, it takes no transition that fades.
pub const MAX_FADING: usize = 8;
/// The cycles of a loop whose events one step reports.
const MAX_CYCLES: u8 = 8;

/// Something that happened during [`crate::Player::advance`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Signal<'a> {
    /// A layer entered a state.
    Entered {
        /// The layer.
        layer: usize,
        /// The state, which is now its current one.
        state: usize,
    },
    /// A clip of a layer's current state passed one of its events.
    Event {
        /// The layer.
        layer: usize,
        /// The clip.
        clip: usize,
        /// The event.
        event: &'a Event,
    },
}

/// What trees read.
pub(crate) struct Inputs<'a, C> {
    pub clips: &'a [C],
    pub parameters: &'a [f64],
}

/// What a node that plays clips is playing: `from`, blended `fraction` of the way to `to`.
#[derive(Clone, Copy)]
pub(crate) struct Playing {
    pub from: usize,
    pub to: usize,
    pub fraction: f64,
    pub loops: bool,
}

impl Playing {
    /// How far through their length the clips are, from 0 to 1, when the node's clock shows `phase` cycles.
    pub fn progress(&self, phase: f64) -> f64 {
        if self.loops { (phase - (phase + SLACK).floor()).max(0.0) } else { phase.min(1.0) }
    }
}

impl<'a, C: ClipSource> Inputs<'a, C> {
    pub fn playing(&self, node: &Tree) -> Option<Playing> {
        let (from, to, fraction) = match node {
            Tree::Clip(clip) => (*clip, *clip, 0.0),
            Tree::ByParameter { parameter, points } => {
                let value = self.parameters[*parameter];
                let next = points.partition_point(|point| point.0 <= value);
                let (low, high) = (points[next.saturating_sub(1)], points[next.min(points.len() - 1)]);
                (low.1, high.1, if low.0 < high.0 { (value - low.0) / (high.0 - low.0) } else { 0.0 })
            }
            _ => return None,
        };
        let mut clips = node.clips().map(|clip| &self.clips[clip]);
        let loops = clips.any(|clip| clip.looping() == LoopMode::Loop && clip.duration() > 0.0);
        Some(Playing { from, to, fraction, loops })
    }

    fn cycle_seconds(&self, playing: Playing) -> f64 {
        let (from, to) = (self.clips[playing.from].duration(), self.clips[playing.to].duration());
        // A pose takes the pace of the clip that it is blended with.
        let seconds = if from == 0.0 || to == 0.0 { from + to } else { from + (to - from) * playing.fraction };
        seconds.max(SHORTEST_CYCLE)
    }

    /// Visits the nodes that play clips in the order of their clocks, saying whether each one's events fire.
    fn each_playing(&self, tree: &Tree, fires: bool, visit: &mut impl FnMut(Playing, bool)) {
        match tree {
            Tree::Blend { from, to, weight, mask: None } => {
                let second_dominates = weight.weight(self.parameters) >= 0.5;
                self.each_playing(from, fires && !second_dominates, visit);
                self.each_playing(to, fires && second_dominates, visit);
            }
            Tree::Blend { from: first, to: second, weight, .. }
            | Tree::Add { base: first, motion: second, weight, .. } => {
                self.each_playing(first, fires, visit);
                self.each_playing(second, fires && weight.weight(self.parameters) > 0.0, visit);
            }
            _ => self.playing(tree).into_iter().for_each(|playing| visit(playing, fires)),
        }
    }

    /// Reports the events after the phase `before` (from the very start, if there is none) and up to `after`.
    fn report(&self, playing: Playing, before: Option<f64>, after: f64, report: &mut impl FnMut(usize, &'a Event)) {
        let index = if playing.fraction < 0.5 { playing.from } else { playing.to };
        let clip = &self.clips[index];
        let (low, high) = (before.map_or(-1.0, |before| before + SLACK), after + SLACK);
        let first_cycle = if playing.loops { low.floor().max(0.0) } else { 0.0 };
        let cycles = (0..if playing.loops { MAX_CYCLES } else { 1 }).map(|cycle| first_cycle + f64::from(cycle));
        for cycle in cycles.take_while(|&cycle| cycle <= high) {
            for event in clip.events() {
                let at = cycle + ((event.time - clip.start()) / clip.duration().max(SHORTEST_CYCLE)).clamp(0.0, 1.0);
                if low < at && at <= high {
                    report(index, event);
                }
            }
        }
    }
}

/// One visit to a state.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub state: usize,
    fade: f64,
    elapsed: f64,
}

impl Entry {
    /// How much it shows over the entries before it.
    pub fn share(&self) -> f64 {
        self.elapsed / self.fade
    }
}

/// The last entry is the current state; those before it are fading out.
#[derive(Clone, Debug)]
pub(crate) struct Machine {
    entries: [Entry; MAX_FADING],
    count: usize,
    /// `stride` clocks for each entry, in cycles.
    phases: Box<[f64]>,
    stride: usize,
    started: bool,
}

impl Machine {
    pub fn new(layer: &Layer) -> Self {
        let stride = layer.states.iter().map(|state| state.tree.clock_count()).fold(1, usize::max);
        let phases = vec![0.0; stride * MAX_FADING].into();
        Self { entries: [Entry::default(); MAX_FADING], count: 1, phases, stride, started: false }
    }

    pub fn state(&self) -> usize {
        self.entries[self.count - 1].state
    }

    pub fn is_fading(&self) -> bool {
        self.count > 1
    }

    /// Oldest first, each with its clocks.
    pub fn entries(&self) -> impl Iterator<Item = (&Entry, &[f64])> {
        self.entries[..self.count].iter().zip(self.phases.chunks_exact(self.stride))
    }

    pub fn advance<'a, C: ClipSource>(
        &mut self,
        (index, layer): (usize, &Layer),
        inputs: &Inputs<'a, C>,
        seconds: f64,
        signal: &mut impl FnMut(Signal<'a>),
    ) {
        if !std::mem::replace(&mut self.started, true) {
            signal_entry((index, layer), 0, inputs, signal);
        }
        let ended = self.run_clocks(layer, inputs, seconds, &mut |clip, event| {
            signal(Signal::Event { layer: index, clip, event });
        });
        let current = &mut self.entries[self.count - 1];
        current.elapsed += seconds;
        if current.elapsed + SLACK >= current.fade {
            self.drop_faded();
        }
        // With no room for another fade the layer waits, since dropping an entry would make the pose jump.
        let (state, has_room) = (self.state(), self.count < MAX_FADING);
        let mut open = layer.transitions.iter().filter(|way| way.leaves(state) && (has_room || way.fade == 0.0));
        if let Some(way) = open.find(|way| way.when.holds(inputs.parameters, ended)) {
            self.count = if way.fade == 0.0 { 1 } else { self.count + 1 };
            self.entries[self.count - 1] = Entry { state: way.to, fade: way.fade, elapsed: 0.0 };
            self.phases[(self.count - 1) * self.stride..][..self.stride].fill(0.0);
            signal_entry((index, layer), way.to, inputs, signal);
        }
    }

    /// Gives whether the current state has ended.
    fn run_clocks<'a, C: ClipSource>(
        &mut self,
        layer: &Layer,
        inputs: &Inputs<'a, C>,
        seconds: f64,
        report: &mut impl FnMut(usize, &'a Event),
    ) -> bool {
        let has_weight = layer.weight.weight(inputs.parameters) > 0.0;
        let mut ended = true;
        for (place, phases) in self.phases.chunks_exact_mut(self.stride).take(self.count).enumerate() {
            let (mut clock, mut loops_ended, mut one_shots_ended) = (0, true, None);
            let tree = &layer.states[self.entries[place].state].tree;
            inputs.each_playing(tree, has_weight && place + 1 == self.count, &mut |playing, fires| {
                let before = phases[clock];
                let after = before + seconds / inputs.cycle_seconds(playing);
                phases[clock] = after;
                clock += 1;
                let all_ended = if playing.loops { &mut loops_ended } else { one_shots_ended.get_or_insert(true) };
                *all_ended &= after + SLACK >= 1.0;
                if fires {
                    inputs.report(playing, Some(before), after, report);
                }
            });
            ended = one_shots_ended.unwrap_or(loops_ended);
        }
        ended
    }

    fn drop_faded(&mut self) {
        let last = self.count - 1;
        self.phases.copy_within(last * self.stride..self.count * self.stride, 0);
        (self.entries[0], self.count) = (self.entries[last], 1);
    }
}

/// Signals that a state was entered, and the events at the very start of its clips.
fn signal_entry<'a, C: ClipSource>(
    (index, layer): (usize, &Layer),
    state: usize,
    inputs: &Inputs<'a, C>,
    signal: &mut impl FnMut(Signal<'a>),
) {
    signal(Signal::Entered { layer: index, state });
    let has_weight = layer.weight.weight(inputs.parameters) > 0.0;
    inputs.each_playing(&layer.states[state].tree, has_weight, &mut |playing, fires| {
        if fires {
            inputs.report(playing, None, 0.0, &mut |clip, event| signal(Signal::Event { layer: index, clip, event }));
        }
    });
}
