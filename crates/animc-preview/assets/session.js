// Plays a character's layers. `Mixer` is the class that add-ons run on the server.
/** The seconds of live play that the timeline shows, and its ticks a second. */
const LIVE_SECONDS = 8;
const LIVE_RATE = 40;

/** Takes its keys from the page, and adds what the server has no need of. */
class PageMixer extends Mixer {
  copy() {
    const layers = this.layers.map((entries) => entries.map((entry) => ({ ...entry, phases: new Map(entry.phases) })));
    return Object.assign(Object.create(PageMixer.prototype), this, { parameters: [...this.parameters], layers });
  }

  sample(clip, time) {
    return localsOf(main, clip?.shown, time);
  }

  /** How much each state of a layer's cross-fade shows, oldest first. They add up to the layer's weight. */
  weights(layer) {
    let left = this.weight(this.character.layers[layer]);
    const weights = [];
    this.layers[layer].toReversed().forEach(({ state, elapsed, fade }, age, all) => {
      const weight = age === all.length - 1 ? left : (left * elapsed) / fade;
      weights.unshift({ state, weight });
      left -= weight;
    });
    return weights;
  }

  /** Whether each node itself is switched on. In a blend, the heavier side decides. */
  visibility() {
    const sample = (clip, time) => this.sample(clip, time).map((local) => local[3][0] > 0);
    const choose = (from, to, weight, mask) => from.map((on, node) => (weight * (mask?.[node] ?? 1) >= 0.5 ? to[node] : on));
    const ofTree = (tree, phases, below) => {
      if (tree.points) {
        const { from, to, fraction, loops } = this.playing(tree);
        const phase = phases.get(tree) ?? 0;
        const progress = loops ? Math.max(0, phase - Math.floor(phase + 1e-4)) : Math.min(phase, 1);
        const clip = fraction >= 0.5 ? to : from;
        return sample(clip, progress * clip.duration);
      }
      if (!tree.inputs) return below;
      const [first, second] = tree.inputs.map((input) => ofTree(input, phases, below));
      if (tree.kind === "blend") return choose(first, second, this.weight(tree), tree.mask);
      const reference = sample(this.character.clips[tree.reference?.[0]], tree.reference?.[1]);
      const changed = second.map((on, node) => (on === reference[node] ? first[node] : on));
      return choose(first, changed, this.weight(tree), tree.mask);
    };
    return this.character.layers.reduce((below, layer, index) => {
      const [oldest, ...later] = this.layers[index];
      const of = (entry) => ofTree(layer.states[entry.state].tree, entry.phases, below);
      const faded = later.reduce((sum, entry) => choose(sum, of(entry), entry.elapsed / entry.fade), of(oldest));
      return choose(below, faded, this.weight(layer), layer.mask);
    }, sample());
  }

  /** As `poseOf` gives it. */
  pose() {
    const world = this.worldPose([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]]).map((matrix) => matrix.flat());
    const visible = this.character.hides ? this.visibility() : [];
    main.nodes.forEach(({ parent }, node) => {
      if (visible[parent] === false) visible[node] = false;
      if (visible[node] === false) world[node].fill(0, 0, 9);
    });
    return world;
  }
}

const character = graph && {
  parameters: graph.parameters.map((parameter) => ({ ...parameter, min: parameter.min ?? -Infinity, max: parameter.max ?? Infinity })),
  layers: graph.layers,
  nodes: main.nodes,
  clips: graph.clips.map((clip, index) => ({ ...clip, shown: main.clips[graph.live?.firstClip + index] })),
  hides: main.nodes.some(({ rest }) => !numbers(rest)[10]) || main.clips.some(({ tracks }) => Object.values(tracks).some(({ curves }) => curves[3])),
};

/** A window of ticks in which the layers run under changes { tick, parameter, value }. Times count from its start. */
class Session {
  constructor(rate, changes, seconds, firstTick = 0) {
    Object.assign(this, { rate, changes, firstTick: 0, length: Math.round(seconds * rate) + 1 });
    /** For each tick, the mixer after it and the events that it fired. */
    this.frames = [];
    this.simulate();
    while (this.firstTick < firstTick) this.slide(Math.min(firstTick - this.firstTick, this.length - 1));
  }

  /** Fills the window. */
  simulate() {
    const due = Map.groupBy(this.changes, ({ tick }) => tick);
    while (this.frames.length < this.length) {
      const tick = this.firstTick + this.frames.length;
      const mixer = this.frames.at(-1)?.mixer.copy() ?? new PageMixer(character);
      const events = [];
      for (const { parameter, value } of due.get(tick) ?? []) mixer.set(parameter, value);
      mixer.advance(tick === 0 ? 0 : 1 / this.rate, ({ kind, payload }) => kind && events.push({ kind, ...payload }));
      this.frames.push({ mixer, events });
    }
    this.events = this.frames.flatMap(({ events }, index) => events.map((event) => ({ ...event, time: index / this.rate })));
  }

  slide(ticks) {
    this.frames.splice(0, ticks);
    this.firstTick += ticks;
    this.simulate();
  }

  frameAt(time) {
    return clamp(Math.floor(time * this.rate + 1e-3), 0, this.length - 1);
  }

  mixerAt(time) {
    return this.frames[this.frameAt(time)].mixer;
  }

  poseAt(time) {
    const mixer = this.mixerAt(time).copy();
    const sinceTick = time - this.frameAt(time) / this.rate;
    if (sinceTick > 1e-4) mixer.advance(sinceTick, () => {});
    return mixer.pose();
  }

  /** Sets a parameter on the tick after `time`, forgets what was to come, and gives the time of that tick. */
  set(parameter, value, time) {
    const kept = this.frameAt(time) + 1;
    const tick = this.firstTick + kept;
    this.changes = [...this.changes.filter((change) => change.tick < tick), { tick, parameter, value }];
    this.frames.length = kept;
    this.simulate();
    return kept / this.rate;
  }
}

/** The clip in which the user sets the parameters. It never ends: its window slides on. */
class LiveClip {
  name = "(live)";
  duration = LIVE_SECONDS;
  loop = "live";
  keys = [0, 0];
  beside = null;
  framing = graph.live.framing;
  tracks = {};

  constructor() {
    const played = graph.layers.flatMap(({ states }) => states.flatMap(({ tree }) => nodesOfTree(tree).flatMap(({ points }) => points ?? [])));
    for (const [, clip] of played) {
      for (const [node, { moves }] of Object.entries(character.clips[clip].shown.tracks)) {
        if (moves) this.tracks[node] = { moves, keys: [0, 0] };
      }
    }
    this.restart();
  }

  restart(changes = []) {
    this.session = new Session(LIVE_RATE, changes, LIVE_SECONDS);
  }

  /** Takes over from another session at `time`, and gives that moment's time in this clip. */
  continueFrom(session, time) {
    const tick = session.frameAt(time);
    const firstTick = Math.max(tick - Math.round(2 * session.rate), 0);
    this.session = new Session(session.rate, session.changes, LIVE_SECONDS, firstTick);
    return (tick - firstTick) / session.rate;
  }

  /** Moves the window on if `time` is near its end, and gives that moment's new time. */
  keepInWindow(time) {
    if (time < LIVE_SECONDS - 1) return time;
    const ticks = this.session.length >> 1;
    this.session.slide(ticks);
    return time - ticks / this.session.rate;
  }

  /** The seconds that lie before its window. */
  get origin() {
    return this.session.firstTick / this.session.rate;
  }

  get events() {
    return this.session.events;
  }
}

const nodesOfTree = (tree) => [tree, ...(tree.inputs ?? []).flatMap(nodesOfTree)];

/** What the user can play: the input's clips, with the live one, and those that only the other input has. */
const clips = [...main.clips];
const liveClip = graph?.live ? new LiveClip() : null;
if (liveClip) clips.splice(graph.live.firstClip, 0, liveClip);
for (const { clip, framing } of comparison?.onlyThere ?? []) {
  clips.push({ ...other.clips[clip], partner: other.clips[clip], framing, tracks: {}, keys: [0, 0], events: [], beside: null });
}
const timelineClip = graph?.timeline && main.clips.find(({ name }) => name === graph.timeline.name);
if (timelineClip) timelineClip.session = new Session(graph.timeline.rate, graph.timeline.changes, timelineClip.duration);
