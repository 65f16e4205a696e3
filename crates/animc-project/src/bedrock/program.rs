//! Compiles the layers' state machines to Molang: variables for their clocks and cross-fades, and scripts to run them.
//!
//! A controller's own cross-fade has one time for each state, cannot be read by the layers below, and forgets a fade
//! that is interrupted. So each state has a *share* (its blend weight), which every frame moves towards 0 or 1, and
//! each *leaf* (a tree node that plays clips) has a *phase* (its normalised time), which its animations read.

use std::collections::BTreeSet;

use animc_core::{Clip, LoopMode};
use animc_files::names::Names;
use animc_mixer::{Condition, Graph, Layer, MAX_FADING, SHORTEST_CYCLE, SLACK, Transition, Tree, Value};

use super::expr::Expr::{self, Number};
use super::fades::{Visit, showing};

pub(super) struct Program<'a> {
    clips: &'a [Clip],
    /// By clip; it may be empty. A clip that has one advances with the distance moved.
    strides: Vec<Option<f64>>,
    parameters: Vec<String>,
    pub machines: Vec<Machine<'a>>,
    pub initialize: Vec<String>,
    pub pre_animation: Vec<String>,
    variables: Names,
}

/// A layer, as one controller.
pub(super) struct Machine<'a> {
    pub layer: &'a Layer,
    /// The layer's states, and then a fading copy of each that can be entered while it is still fading out. The copy
    /// takes over that earlier visit, whose pose would jump if its clocks were reset.
    pub states: Vec<State<'a>>,
    /// Each with the layer's state that it plays. One that restarts is there twice: no controller state enters itself.
    pub controller_states: Vec<(String, usize)>,
    /// For each of the layer's states, what may show while it is current.
    showing: Vec<BTreeSet<Visit>>,
    current: String,
    fade_left: String,
    next_fade: String,
    /// How many visits are in the cross-fade; 0 until the first state is entered.
    fading: String,
}

pub(super) struct State<'a> {
    pub name: String,
    /// Its place in the layer.
    pub origin: usize,
    pub tree: &'a Tree,
    share: String,
    /// One for each node that plays clips, in the tree's order.
    pub leaves: Vec<Leaf>,
}

pub(super) struct Leaf {
    /// In cycles. A loop's stays below 3, which single precision needs.
    phase: String,
    pub loops: bool,
    pub inputs: Vec<BlendInput>,
}

/// One clip of a leaf.
pub(super) struct BlendInput {
    pub clip: usize,
    pub weight: Expr,
    /// 1 while its events are the leaf's.
    pub is_dominant: Expr,
}

impl Leaf {
    /// The `anim_time_update` of a clip that lasts `duration`.
    pub fn time(&self, duration: f64) -> String {
        let (phase, duration) = (&self.phase, Number(duration));
        if self.loops {
            format!("math.max({phase} - math.floor({phase} + {SLACK}), 0) * {duration}")
        } else {
            format!("{phase} * {duration}")
        }
    }

    /// The same clock for events. In a loop it runs past the end, as the game's own does, which is what repeats them.
    pub fn event_time(&self, duration: f64) -> String {
        let (time, length) = (self.time(duration), Number(duration));
        if !self.loops || duration == 0.0 {
            return time;
        }
        let ahead = format!("math.mod((({time}) - q.anim_time) + {}, {length}) - 0.001", Number(duration + 0.001));
        format!("q.anim_time + math.max({ahead}, 0)")
    }
}

impl<'a> Program<'a> {
    /// `inputs` holds the expression that gives each parameter.
    pub fn new(graph: &'a Graph, clips: &'a [Clip], strides: Vec<Option<f64>>, inputs: &[String]) -> Self {
        let (parameters, machines, initialize, pre_animation) = Default::default();
        let mut program =
            Self { clips, strides, parameters, machines, initialize, pre_animation, variables: Names::default() };
        for (parameter, input) in graph.parameters.iter().zip(inputs) {
            // Vanilla sets variables of its own on every entity, so a bare name might be taken.
            let name = program.variable(&format!("param_{}", parameter.name), parameter.default);
            let (min, max) = (Number(parameter.min), Number(parameter.max));
            program.pre_animation.push(format!("{name} = math.clamp({input}, {min}, {max});"));
            program.parameters.push(name);
        }
        program.machines = graph.layers.iter().map(|layer| program.machine(layer)).collect();
        program
    }

    fn variable(&mut self, wanted: &str, start: f64) -> String {
        let name = format!("v.{}", self.variables.claim(wanted, "mix"));
        self.initialize.push(format!("{name} = {};", Number(start)));
        name
    }

    fn machine(&mut self, layer: &'a Layer) -> Machine<'a> {
        let (showing, own) = (showing(layer, self.clips), 0..layer.states.len());
        let copies = own.clone().filter(|&state| showing[state].contains(&Visit::Earlier(state)));
        let mut names = Names::without(layer.states.iter().map(|state| state.name.as_str()));
        let mut name = |origin: usize, is_second: bool, suffix: &str| {
            let plain = &layer.states[origin].name;
            if is_second { names.claim(&format!("{plain}_{suffix}"), "state") } else { plain.clone() }
        };
        let restarts = |&state: &usize| layer.transitions.iter().any(|way| way.to == state && way.leaves(state));
        let origins = own.clone().chain(own.clone().filter(restarts)).enumerate();
        let controller_states = origins.map(|(at, origin)| (name(origin, at != origin, "again"), origin)).collect();
        let states = own.chain(copies).enumerate().map(|(index, origin)| {
            let (name, tree) = (name(origin, index != origin, "echo"), &layer.states[origin].tree);
            let stem = format!("{}_{name}", layer.name);
            let share = self.variable(&format!("{stem}_share"), f64::from(index == 0));
            let mut leaves = Vec::new();
            tree.walk(&mut |node| leaves.extend(self.leaf(node, &stem)));
            State { name, origin, tree, share, leaves }
        });
        let states: Vec<State> = states.collect();
        let [current, fade_left, next_fade, fading, step] = ["state", "fade_left", "next_fade", "fading", "step"]
            .map(|part| self.variable(&format!("{}_{part}", layer.name), 0.0));

        self.pre_animation.extend([
            format!("{step} = ({fade_left} > (q.delta_time + {SLACK})) ? (q.delta_time / {fade_left}) : 1;"),
            format!("{fade_left} = ({step} < 1) ? ({fade_left} - q.delta_time) : 0;"),
            format!("{fading} = ({step} < 1) ? {fading} : math.min({fading}, 1);"),
        ]);
        for (index, State { share, origin, .. }) in states.iter().enumerate() {
            let goal = if index == *origin { format!("{current} == {index}") } else { "0".to_owned() };
            self.pre_animation.push(format!("{share} = math.lerp({share}, {goal}, {step});"));
        }
        Machine { layer, states, controller_states, showing, current, fade_left, next_fade, fading }
    }

    fn leaf(&mut self, node: &Tree, stem: &str) -> Option<Leaf> {
        let (inputs, cycle) = match node {
            Tree::Clip(clip) => {
                let cycle = Number(self.clips[*clip].duration.max(SHORTEST_CYCLE));
                (vec![BlendInput { clip: *clip, weight: Expr::ONE, is_dominant: Expr::ONE }], cycle.to_string())
            }
            Tree::ByParameter { parameter, points } => {
                (self.blend_inputs(*parameter, points, stem), self.blended_cycle(*parameter, points))
            }
            _ => return None,
        };
        let loops =
            node.clips().any(|clip| self.clips[clip].looping == LoopMode::Loop && self.clips[clip].duration > 0.0);
        let phase = self.variable(&format!("{stem}_phase"), 0.0);
        let step = self.step_by_distance(&inputs).unwrap_or_else(|| format!("(q.delta_time / {cycle})"));
        self.pre_animation.push(if loops {
            format!("{phase} = ({phase} - math.max(math.floor({phase}) - 1, 0)) + {step};")
        } else {
            format!("{phase} = math.min({phase} + {step}, 1);")
        });
        Some(Leaf { phase, loops, inputs })
    }

    /// The cycles by which a leaf advances in one frame, if any of its clips has a stride.
    fn step_by_distance(&self, inputs: &[BlendInput]) -> Option<String> {
        let stride = |input: &BlendInput| self.strides.get(input.clip).copied().flatten();
        inputs.iter().find_map(stride)?;
        let mut rate = Expr::ZERO;
        for input in inputs {
            let own = match stride(input) {
                Some(stride) => format!("(q.ground_speed / {})", Number(stride)),
                None if self.clips[input.clip].duration == 0.0 => continue,
                None => format!("(1 / {})", Number(self.clips[input.clip].duration.max(SHORTEST_CYCLE))),
            };
            rate = rate + input.weight.clone() * Expr::Code(own);
        }
        Some(format!("(q.delta_time * ({rate}))"))
    }

    fn fraction(&self, parameter: usize, from: f64, to: f64) -> String {
        format!("(({} - {}) / {})", self.parameters[parameter], Number(from), Number(to - from))
    }

    /// A 1D blend space: the weight of each clip is a hat function of the parameter.
    fn blend_inputs(&mut self, parameter: usize, points: &[(f64, usize)], stem: &str) -> Vec<BlendInput> {
        let inputs = points.iter().enumerate().map(|(index, &(position, clip))| {
            let sides = [(index.wrapping_sub(1), ">="), (index + 1, "<")];
            let (mut hat, mut is_dominant) = (Expr::ONE, Expr::ONE);
            for (neighbour, how) in sides.into_iter().filter_map(|(side, how)| Some((points.get(side)?.0, how))) {
                hat = hat * Expr::Code(format!("math.clamp({}, 0, 1)", self.fraction(parameter, neighbour, position)));
                let half_way = Number(neighbour.midpoint(position));
                is_dominant = is_dominant * Expr::Code(format!("({} {how} {half_way})", self.parameters[parameter]));
            }
            let weight = self.variable(&format!("{stem}_{}", self.clips[clip].name), 0.0);
            self.pre_animation.push(format!("{weight} = {hat};"));
            BlendInput { clip, weight: Expr::Code(weight), is_dominant }
        });
        inputs.collect()
    }

    fn blended_cycle(&self, parameter: usize, points: &[(f64, usize)]) -> String {
        let (value, seconds) = (&self.parameters[parameter], |point: (f64, usize)| self.clips[point.1].duration);
        let mut cycle = Number(seconds(points[points.len() - 1])).to_string();
        for pair in points.windows(2).rev() {
            let (from, to) = (seconds(pair[0]), seconds(pair[1]));
            let between = if from == 0.0 || to == 0.0 {
                Number(from + to).to_string()
            } else {
                format!(
                    "math.lerp({}, {}, {})",
                    Number(from),
                    Number(to),
                    self.fraction(parameter, pair[0].0, pair[1].0)
                )
            };
            cycle = format!("(({value} < {}) ? {between} : {cycle})", Number(pair[1].0));
        }
        let below_all = format!("({value} < {}) ? {}", Number(points[0].0), Number(seconds(points[0])));
        format!("math.max({below_all} : {cycle}, {SHORTEST_CYCLE})")
    }

    fn value(&self, value: Value) -> Expr {
        match value {
            Value::Fixed(number) => Number(number),
            Value::Parameter(index) => Expr::Code(self.parameters[index].clone()),
        }
    }

    pub fn weight(&self, weight: Value) -> Expr {
        match self.value(weight) {
            Number(number) => Number(number.clamp(0.0, 1.0)),
            code => Expr::Code(format!("math.clamp({code}, 0, 1)")),
        }
    }

    fn condition(&self, condition: &Condition, state: &State) -> String {
        let join = |parts: Vec<String>, operator: &str, of_none: &str| match &parts[..] {
            [] => of_none.to_owned(),
            [only] => only.clone(),
            _ => format!("({})", parts.join(operator)),
        };
        let parts = || condition.parts().iter().map(|part| self.condition(part, state)).collect::<Vec<_>>();
        match condition {
            Condition::End => {
                let only_loops = state.leaves.iter().all(|leaf| leaf.loops);
                let counted = state.leaves.iter().filter(|leaf| leaf.loops == only_loops);
                join(counted.map(|leaf| format!("({} >= {})", leaf.phase, Number(1.0 - SLACK))).collect(), " && ", "1")
            }
            Condition::Compare(left, how, right) => {
                format!("({} {} {})", self.value(*left), how.symbol(), self.value(*right))
            }
            Condition::Not(_) => format!("(!{})", parts().concat()),
            Condition::All(_) => join(parts(), " && ", "1"),
            Condition::Any(_) => join(parts(), " || ", "0"),
        }
    }

    /// How much these states show together, each given as its layer and its place there.
    pub fn activity(&self, states: &[(usize, usize)]) -> Expr {
        let visits = states.iter().flat_map(|&(layer, origin)| {
            self.machines[layer].states.iter().filter(move |state| state.origin == origin)
        });
        visits.fold(Expr::ZERO, |sum, state| sum + Expr::Code(state.share.clone()))
    }

    /// The expression under which a controller takes a transition out of a state.
    pub fn transition(&self, machine: &Machine, state: &State, way: &Transition) -> String {
        let mut test = self.condition(&way.when, state);
        if way.fade > 0.0 {
            test = format!("{test} && ({} < {MAX_FADING})", machine.fading);
        }
        match machine.only_fade_into(way.to) {
            Some(_) => test,
            // The last transition that is tried is the one that is taken.
            None => format!("{} = {}; return {test};", machine.next_fade, Number(way.fade)),
        }
    }
}

impl Machine<'_> {
    /// The transitions out of a controller state, each with the controller state that it enters.
    pub fn transitions(&self, from: usize) -> impl Iterator<Item = (usize, &Transition)> {
        let states = &self.controller_states;
        let entered = move |state: usize| (0..states.len()).find(|&to| to != from && states[to].1 == state);
        let leaving = self.layer.transitions.iter().filter(move |way| way.leaves(states[from].1));
        leaving.filter_map(move |way| Some((entered(way.to)?, way)))
    }

    /// The places in `states` of what may show while this one is current.
    pub fn showing_in(&self, state: usize) -> impl Iterator<Item = usize> {
        self.showing[state].iter().filter_map(|&visit| match visit {
            Visit::Latest(state) => Some(state),
            Visit::Earlier(state) => self.fading_copy(state),
        })
    }

    fn fading_copy(&self, origin: usize) -> Option<usize> {
        (self.layer.states.len()..self.states.len()).find(|&copy| self.states[copy].origin == origin)
    }

    pub fn share(&self, state: usize) -> Expr {
        let share = &self.states[state].share;
        if self.states.len() == 1 {
            Expr::ONE
        } else if self.layer.transitions.iter().any(|way| way.fade == 0.0) {
            // A cut shows in its own frame, before the script has moved the shares.
            Expr::Code(format!("(({} > 0) ? {share} : ({} == {state}))", self.fade_left, self.current))
        } else {
            Expr::Code(share.clone())
        }
    }

    pub fn on_entry(&self, index: usize) -> Vec<String> {
        let (state, Self { current, fade_left, fading, .. }) = (&self.states[index], self);
        let mut script = Vec::new();
        if let Some(copy) = self.fading_copy(index).map(|copy| &self.states[copy]) {
            let (share, copy_share) = (&state.share, &copy.share);
            // There is room for one earlier visit, so of two the heavier keeps its clocks.
            for (Leaf { phase: own, .. }, Leaf { phase, .. }) in state.leaves.iter().zip(&copy.leaves) {
                script.push(format!("{phase} = ({share} >= {copy_share}) ? {own} : {phase};"));
            }
            script.push(format!("{copy_share} = ({fading} > 0) ? ({copy_share} + {share}) : 0;"));
            script.push(format!("{share} = ({fading} > 0) ? 0 : {share};"));
        }
        let fade = self.only_fade_into(index).map_or(self.next_fade.clone(), |fade| Number(fade).to_string());
        script.extend([
            format!("{fade_left} = {fade};"),
            format!("{fading} = {fading} + 1;"),
            format!("{current} = {index};"),
        ]);
        script.extend(state.leaves.iter().map(|leaf| format!("{} = 0;", leaf.phase)));
        script
    }

    /// The fade of the transitions into a state of the layer, if they all have the same.
    fn only_fade_into(&self, origin: usize) -> Option<f64> {
        let mut fades = self.layer.transitions.iter().filter(|way| way.to == origin).map(|way| way.fade);
        let first = fades.next().unwrap_or(0.0);
        fades.all(|fade| fade == first).then_some(first)
    }
}
