// The timeline. Its rows are the plot of a comparison, a character's layers, the events, the keys and the seconds.
const MARGIN = 8;
const ROW_HEIGHTS = { plot: 60, layer: 24, events: 20, keys: 22, ruler: 20 };
/** How near the pointer must be to an event or a key, in CSS pixels. */
const HOVER_REACH = 7;

/** A length in the unit of the tolerance. */
function lengthText(metres) {
  const [amount, unit] = comparison.tolerance.text.split(" ");
  return `${Number(((metres * amount) / comparison.tolerance.metres).toPrecision(2))} ${unit}`;
}

function errorAt({ times, errors }, time) {
  return numbers(errors)[Math.max(countUpTo(numbers(times), time + show.jumpLead) - 1, 0)];
}

const seconds = (time) => `${time.toFixed(2)} s`;
const percent = (share) => `${Math.round(share * 100)}%`;
const eventText = ({ kind, payload }) => (kind === "marker" ? payload : `${kind}: ${payload}`);
/** Hues a golden angle apart, so that any number of states differ. */
const stateColour = (layer, state) => `oklch(0.83 0.1 ${(250 + layer * 50 + state * 137.5) % 360})`;
/** A state that plays nothing lets the layers below show. */
const isEmptyState = (layer, state) => !nodesOfTree(graph.layers[layer].states[state].tree).some(({ points }) => points);
/** The picked node's keys, or those of all nodes. */
const keysOf = (clip, picked) => numbers(clip.tracks[picked]?.keys ?? clip.keys);

class Timeline {
  /** Lays out and draws all that does not move with the time. */
  constructor(clip, picked) {
    Object.assign(this, { clip, picked, rows: [], height: 0 });
    if (comparison?.compared) this.addRow("plot", "Error");
    if (clip.session) graph.layers.forEach(({ name }, layer) => this.addRow("layer", name, layer));
    if (clips.some(({ events }) => events.length)) this.addRow("events", "Events");
    // A clip that was recorded from controllers has no keys, and its row is only for scrubbing.
    const hasKeys = numbers(clip.keys).length > 0;
    if (!clip.session) this.addRow("keys", hasKeys ? "Keys" : "").value.textContent = hasKeys ? keysOf(clip, picked).length : "";
    this.addRow("ruler", "");
    element("gutter").replaceChildren(...this.rows.map(({ label }) => label));
    element("timeline").style.height = `${this.height}px`;
    this.context = blankContext(element("chart"));
    this.width = element("chart").clientWidth;
    for (const row of this.rows) this[row.kind](row);
  }

  addRow(kind, name, layer) {
    const value = make("small", {});
    const label = make("div", { title: name, className: kind }, make("span", {}, name), value);
    const row = { kind, layer, label, value, top: this.height, height: ROW_HEIGHTS[kind] };
    label.style.height = `${row.height}px`;
    this.height += row.height;
    this.rows.push(row);
    return row;
  }

  x(time) {
    return MARGIN + (this.clip.duration ? clamp(time / this.clip.duration, 0, 1) : 0) * (this.width - 2 * MARGIN);
  }

  timeAt(x) {
    return clamp((x - MARGIN) / (this.width - 2 * MARGIN), 0, 1) * this.clip.duration;
  }

  box(x, y, width, height, colour, radius = 0) {
    this.context.fillStyle = colour;
    this.context.beginPath();
    this.context.roundRect(x, y, width, height, radius);
    this.context.fill();
  }

  /** Kept inside the canvas. */
  text(text, x, y, colour) {
    this.context.fillStyle = css(colour);
    this.context.fillText(text, clamp(x, 0, Math.max(this.width - this.textWidth(text), 0)), y);
  }

  textWidth(text) {
    return this.context.measureText(text).width;
  }

  ruler({ top }) {
    const { duration, origin: start = 0 } = this.clip;
    const least = (duration * 64) / this.width || 1;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    for (let tick = Math.ceil(start / step - 1e-6); tick * step <= start + duration + 1e-6; tick++) {
      const [x, text] = [this.x(tick * step - start), `${Number((tick * step).toPrecision(6))} s`];
      this.box(x - 0.5, top, 1, 5, css(style.grid));
      this.text(text, x - this.textWidth(text) / 2, top + 13, style.faint);
    }
  }

  keys({ top, height }) {
    this.box(0, top + 1, this.width, height - 2, css(style.sky), 5);
    const ticks = (times, colour, width) => {
      let last = -Infinity;
      for (const time of times) {
        if (this.x(time) - last >= 3) this.box((last = this.x(time)) - width / 2, top + 6, width, height - 12, colour, 1);
      }
    };
    const own = this.clip.tracks[this.picked];
    ticks(numbers(this.clip.keys), css(own ? style.grid : style.faint, 0.7), 1.5);
    if (own) ticks(numbers(own.keys), css(style.accent), 2.5);
  }

  /** An event has its name after it where there is room. The others show theirs under the pointer. */
  events({ top, height }) {
    const y = top + height / 2;
    this.clip.events.forEach((event, index, all) => {
      const [x, next] = [this.x(event.time), all[index + 1] ? this.x(all[index + 1].time) : this.width];
      this.box(x - 5, y - 5, 10, 10, css(style.paper), 5);
      this.box(x - 4, y - 4, 8, 8, css(style.locator), 4);
      if (this.textWidth(event.payload) + 16 < next - x) this.text(event.payload, x + 8, y + 0.5, style.faint);
    });
  }

  /** Each column stacks the weights of the states that show then, so a cross-fade is a ramp. */
  layer({ layer, top, height }) {
    const { session } = this.clip;
    const { states } = graph.layers[layer];
    const colours = states.map((_, state) => (isEmptyState(layer, state) ? "transparent" : stateColour(layer, state)));
    const runs = [];
    this.box(0, top + 1, this.width, height - 2, css(style.sky), 5);
    for (let x = MARGIN; x < this.width - MARGIN; x++) {
      const mixer = session.mixerAt(this.timeAt(x + 0.5));
      let bottom = top + height - 1;
      for (const { state, weight } of mixer.weights(layer).reverse()) {
        bottom -= weight * (height - 2);
        this.context.fillStyle = colours[state];
        this.context.fillRect(x, bottom, 1, weight * (height - 2));
      }
      if (runs.at(-1)?.state !== mixer.state(layer)) runs.push({ state: mixer.state(layer), from: x });
      runs.at(-1).to = x;
    }
    for (const { state, from, to } of runs) {
      const spare = to - from - this.textWidth(states[state].name);
      // Its run starts with the fade into it, where the state before still shows.
      if (spare > 2) this.text(states[state].name, from + Math.min(spare, spare / 2 + 3), top + height / 2 + 0.5, isEmptyState(layer, state) ? style.faint : style.ink);
    }
  }

  plot({ top, height }) {
    const { context, clip } = this;
    const { tolerance } = comparison;
    if (!clip.against) return this.text(`Not compared: ${clip.partner ? main.name : other.name} has no such clip`, MARGIN, top + height / 2, style.faint);
    const errors = numbers(clip.against.errors);
    const ceiling = errors.reduce((most, error) => (Number.isFinite(error) ? Math.max(most, error) : most), tolerance.metres);
    const y = (metres) => top + height - 3 - Math.min(metres / ceiling, 1) * (height - 18);
    context.beginPath();
    context.moveTo(this.x(0), y(0));
    numbers(clip.against.times).forEach((time, index) => context.lineTo(this.x(time), y(errors[index])));
    context.lineTo(this.x(clip.duration), y(0));
    Object.assign(context, { fillStyle: css(style.other, 0.15), strokeStyle: css(style.other), lineWidth: 1.5 });
    context.fill();
    context.stroke();
    for (let x = MARGIN; x < this.width - MARGIN; x += 8) this.box(x, y(tolerance.metres) - 0.5, 4, 1, css(style.faint));
    const legend = [`┄ tolerance ${tolerance.text}`, ...clip.against.differences].join(" · ");
    this.text(legend, this.width - MARGIN - this.textWidth(legend), top + 7, style.faint);
  }

  /** Moves the playhead, and writes each row's present value beside it. */
  showTime(time) {
    const { against, session } = this.clip;
    element("playhead").style.translate = `${this.x(time)}px`;
    for (const { kind, layer, value } of this.rows) {
      if (kind === "plot" && against) setText(value, lengthText(errorAt(against, time)));
      if (kind !== "layer") continue;
      const { state, weight } = session.mixerAt(time).weights(layer).at(-1);
      setText(value, graph.layers[layer].states[state].name + (weight < 0.995 ? ` ${percent(weight)}` : ""));
    }
  }

  /** The lines of the label for a place on the chart. */
  describe(x, y) {
    const { clip } = this;
    const row = this.rows.findLast(({ top }) => top <= y) ?? this.rows[0];
    const at = (time) => seconds(time + (clip.origin ?? 0));
    const isNear = (time) => Math.abs(this.x(time) - x) <= HOVER_REACH;
    const time = this.timeAt(x);
    if (row.kind === "plot" && clip.against) return [`${at(time)} · ${lengthText(errorAt(clip.against, time))}`];
    if (row.kind === "layer") {
      const { states } = graph.layers[row.layer];
      const weights = clip.session.mixerAt(time).weights(row.layer);
      return [`${at(time)} · ${weights.map(({ state, weight }) => `${states[state].name} ${percent(weight)}`).join(" + ")}`];
    }
    if (row.kind === "keys") {
      const [key] = keysOf(clip, this.picked).filter(isNear).sort((a, b) => Math.abs(a - time) - Math.abs(b - time));
      return key === undefined ? [] : [`key at ${Number(key.toFixed(4))} s`];
    }
    const place = ({ node }) => (node === null ? "" : ` at ${main.nodes[node].name}`);
    return clip.events.filter((event) => isNear(event.time)).map((event) => `${at(event.time)} · ${eventText(event)}${place(event)}`);
  }

  hover({ clientX, clientY }) {
    const [tip, { left, top }] = [element("tip"), element("chart").getBoundingClientRect()];
    const lines = this.describe(clientX - left, clientY - top);
    tip.textContent = lines.slice(0, 12).join("\n");
    tip.hidden = lines.length === 0;
    tip.style.left = `${clamp(clientX - tip.offsetWidth / 2, 4, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${clientY - tip.offsetHeight - 14}px`;
  }
}
