// Written by animc. Runs a character's layers, and poses the bones that carry its zones, as animc's own player does.

import { add, clamp, compose, conjugate, lerp, matrixOf, multiply, scale, slerp, subtract } from "./animc_maths.js";

const SLACK = 1e-4;
const SHORTEST_CYCLE = 1e-3;
const MAX_FADING = 8;
const FLAT_SCALE = 0.005;
const JUMP_LEAD = 1e-5;
/** For translation, rotation and scale. */
const BLENDS = [lerp, slerp, lerp];
const COMPARISONS = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  ">=": (a, b) => a >= b,
  ">": (a, b) => a > b,
};

function sampleCurve({ times, values, stepped }, time, between) {
  let [key, next] = [0, times.length];
  while (next - key > 1) {
    const middle = (key + next) >> 1;
    if (times[middle] <= time + JUMP_LEAD) key = middle;
    else next = middle;
  }
  if (stepped || next === times.length) return values[key];
  return between(values[key], values[next], clamp((time - times[key]) / (times[next] - times[key]), 0, 1));
}

function blend(from, to, weight, mask) {
  return from.map((local, node) => {
    const part = weight * (mask?.[node] ?? 1);
    if (part === 0 || part === 1) return part === 0 ? local : to[node];
    return BLENDS.map((between, channel) => between(local[channel], to[node][channel], part));
  });
}

function addMotion(base, motion, reference, weight, mask) {
  return base.map(([translation, rotation, size], node) => {
    const [part, moved, neutral] = [weight * (mask?.[node] ?? 1), motion[node], reference[node]];
    const growth = (axis) => (Math.abs(neutral[2][axis]) < FLAT_SCALE ? 1 : moved[2][axis] / neutral[2][axis]);
    return [
      add(translation, scale(subtract(moved[0], neutral[0]), part)),
      multiply(rotation, slerp([0, 0, 0, 1], multiply(conjugate(neutral[1]), moved[1]), part)),
      size.map((value, axis) => value * (1 + (growth(axis) - 1) * part)),
    ];
  });
}

const entering = (state, fade) => ({ state, fade, elapsed: 0, phases: new Map() });

export class Player {
  constructor(character) {
    this.character = character;
    this.parameters = character.parameters.map((parameter) => parameter.default);
    /** For each layer, the states that are fading out and then the current one. */
    this.layers = character.layers.map(() => [entering(0, 0)]);
    this.started = false;
  }

  set(index, value) {
    const { min, max } = this.character.parameters[index];
    if (!Number.isNaN(value)) this.parameters[index] = clamp(value, min, max);
  }

  state(layer) {
    return this.layers[layer][this.layers[layer].length - 1].state;
  }

  /** Calls `signal` with { layer, entered } and { layer, kind, payload }. */
  advance(seconds, signal) {
    this.character.layers.forEach((layer, index) => {
      const report = (details) => signal({ layer: index, ...details });
      if (!this.started) this.announce(layer, 0, report);
      let entries = this.layers[index];
      const current = entries[entries.length - 1];
      let ended = true;
      for (const entry of entries) ended = this.runClocks(layer, entry, seconds, entry === current, report);
      current.elapsed += seconds;
      if (current.elapsed + SLACK >= current.fade) entries = [current];

      const leaves = ({ from, to }) => (from.length === 0 ? current.state !== to : from.includes(current.state));
      const hasRoom = ({ fade }) => fade === 0 || entries.length < MAX_FADING;
      const way = layer.transitions.find((way) => leaves(way) && hasRoom(way) && this.holds(way.when, ended));
      this.layers[index] = way ? [...(way.fade === 0 ? [] : entries), entering(way.to, way.fade)] : entries;
      if (way) this.announce(layer, way.to, report);
    });
    this.started = true;
  }

  /** The matrix of each node, with the character at `placement`. */
  worldPose(placement) {
    let pose = this.sample();
    this.character.layers.forEach((layer, index) => {
      const [oldest, ...later] = this.layers[index];
      const of = (entry) => this.tree(layer.states[entry.state].tree, entry.phases, pose);
      const faded = later.reduce((sum, entry) => blend(sum, of(entry), entry.elapsed / entry.fade), of(oldest));
      pose = blend(pose, faded, this.weight(layer), layer.mask);
    });
    const world = [];
    this.character.nodes.forEach(({ parent }, node) => world.push(compose(world[parent] ?? placement, matrixOf(pose[node]))));
    return world;
  }

  value(value) {
    return typeof value === "number" ? value : this.parameters[value.parameter];
  }

  weight(weighted) {
    return clamp(this.value(weighted.weight), 0, 1);
  }

  holds({ test, parts, left, right }, ended) {
    if (test === "end") return ended;
    if (test in COMPARISONS) return COMPARISONS[test](this.value(left), this.value(right));
    const holds = (part) => this.holds(part, ended);
    return test === "any" ? parts.some(holds) : parts.every(holds) === (test === "all");
  }

  playing({ by, points }) {
    const { clips } = this.character;
    const value = this.value(by);
    const next = points.filter(([position]) => position <= value).length;
    const [low, high] = [points[Math.max(next - 1, 0)], points[Math.min(next, points.length - 1)]];
    const fraction = low === high ? 0 : (value - low[0]) / (high[0] - low[0]);
    return { from: clips[low[1]], to: clips[high[1]], fraction, loops: points.some(([, clip]) => clips[clip].loops) };
  }

  eachLeaf(tree, heard, visit) {
    if (tree.points) visit(tree, this.playing(tree), heard);
    if (!tree.inputs) return;
    const [weight, crossBlend] = [this.weight(tree), tree.kind === "blend" && !tree.mask];
    this.eachLeaf(tree.inputs[0], heard && !(crossBlend && weight >= 0.5), visit);
    this.eachLeaf(tree.inputs[1], heard && (crossBlend ? weight >= 0.5 : weight > 0), visit);
  }

  announce(layer, state, report) {
    report({ entered: state });
    this.eachLeaf(layer.states[state].tree, this.weight(layer) > 0, (_, playing, heard) => {
      if (heard) reportEvents(playing, -1, SLACK, report);
    });
  }

  /** Gives whether the entry's state has ended. */
  runClocks(layer, { state, phases }, seconds, isCurrent, report) {
    const [ofLoops, ofOneShots] = [[], []];
    this.eachLeaf(layer.states[state].tree, isCurrent && this.weight(layer) > 0, (leaf, playing, heard) => {
      const [a, b] = [playing.from.duration, playing.to.duration];
      const cycle = Math.max(a === 0 || b === 0 ? a + b : a + (b - a) * playing.fraction, SHORTEST_CYCLE);
      const before = phases.get(leaf) ?? 0;
      const after = before + seconds / cycle;
      phases.set(leaf, after);
      (playing.loops ? ofLoops : ofOneShots).push(after);
      if (heard) reportEvents(playing, before + SLACK, after + SLACK, report);
    });
    return (ofOneShots.length > 0 ? ofOneShots : ofLoops).every((phase) => phase + SLACK >= 1);
  }

  /** Without a clip, the rest pose. */
  sample(clip, time) {
    return this.character.nodes.map(({ rest }, node) =>
      rest.map((value, channel) => {
        const curve = clip?.tracks[node][channel];
        return curve ? sampleCurve(curve, time, BLENDS[channel]) : value;
      }),
    );
  }

  tree(tree, phases, below) {
    if (tree.points) {
      const { from, to, fraction, loops } = this.playing(tree);
      const phase = phases.get(tree) ?? 0;
      const progress = loops ? Math.max(0, phase - Math.floor(phase + SLACK)) : Math.min(phase, 1);
      const pose = this.sample(from, progress * from.duration);
      return fraction > 0 ? blend(pose, this.sample(to, progress * to.duration), fraction) : pose;
    }
    if (!tree.inputs) return below;
    const [first, second] = tree.inputs.map((input) => this.tree(input, phases, below));
    if (tree.kind === "blend") return blend(first, second, this.weight(tree), tree.mask);
    const reference = this.sample(this.character.clips[tree.reference?.[0]], tree.reference?.[1]);
    return addMotion(first, second, reference, this.weight(tree), tree.mask);
  }
}

function reportEvents({ from, to, fraction, loops }, low, high, report) {
  const { events, duration } = fraction < 0.5 ? from : to;
  const first = loops ? Math.max(0, Math.floor(low)) : 0;
  for (let lap = first; lap <= Math.min(high, first + (loops ? 7 : 0)); lap++) {
    for (const [time, kind, payload] of events) {
      const at = lap + clamp(time / Math.max(duration, SHORTEST_CYCLE), 0, 1);
      if (low < at && at <= high) report({ kind, payload });
    }
  }
}
