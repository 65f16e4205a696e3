// The timeline: seconds, keys, events, and the plot of a comparison.
const MARGIN = 8;
const PLOT_HEIGHT = 70;

/** A length in the unit of the tolerance. */
function lengthText(metres) {
  const [amount, unit] = show.tolerance.text.split(" ");
  return `${Number(((metres * amount) / show.tolerance.metres).toPrecision(2))} ${unit}`;
}

function errorAt({ times, errors }, time) {
  return numbers(errors)[Math.max(countUpTo(numbers(times), time + show.jumpLead) - 1, 0)];
}

class Timeline {
  constructor(canvas, clip) {
    this.context = blankContext(canvas);
    this.clip = clip;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.x = (time) => MARGIN + (clip.duration ? clamp(time / clip.duration, 0, 1) : 0) * (this.width - 2 * MARGIN);
  }

  box(x, y, width, height, colour, radius = 0) {
    this.context.fillStyle = colour;
    this.context.beginPath();
    this.context.roundRect(x, y, width, height, radius);
    this.context.fill();
  }

  /** Kept inside the canvas. Returns where it ends. */
  text(text, x, y, colour) {
    const { width } = this.context.measureText(text);
    const left = clamp(x, 0, Math.max(this.width - width, 0));
    this.context.fillStyle = css(colour);
    this.context.fillText(text, left, y);
    return left + width;
  }

  ruler() {
    const least = (this.clip.duration * 64) / this.width || 1;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    for (let tick = 0; tick * step <= this.clip.duration + 1e-6; tick++) {
      const [x, text] = [this.x(tick * step), `${Number((tick * step).toPrecision(6))} s`];
      this.box(x - 0.5, this.height - 22, 1, 5, css(style.grid));
      this.text(text, x - this.context.measureText(text).width / 2, this.height - 8, style.faint);
    }
  }

  keys(picked) {
    const top = this.height - 46;
    this.box(0, top, this.width, 22, css(style.sky), 6);
    const ticks = (range, colour, width) => {
      let last = -Infinity;
      for (const x of Array.from(numbers(range), this.x)) {
        if (x - last >= 3) this.box((last = x) - width / 2, top + 6, width, 10, colour, 1);
      }
    };
    ticks(this.clip.keys, css(picked === null ? style.faint : style.grid, 0.7), 1.5);
    if (this.clip.tracks[picked]) ticks(this.clip.tracks[picked].keys, css(style.accent), 2.5);
  }

  /** Events that lie too close to tell apart share one label. One that has no room shows while `now` is near it. */
  events(now) {
    const y = this.height - 58;
    const groups = [];
    for (const { time, kind, payload } of this.clip.events) {
      const [x, name] = [this.x(time), kind === "marker" ? payload : `${kind}: ${payload}`];
      if (x - groups.at(-1)?.x < 3) groups.at(-1).text += `, ${name}`;
      else groups.push({ x, text: name });
      this.box(x - 0.75, y, 1.5, 34, css(style.locator));
      this.box(x - 4, y - 4, 8, 8, css(style.locator), 4);
    }
    let free = 0;
    groups.forEach((group, index) => {
      const { x, text } = group;
      const [after, before] = [(groups[index + 1]?.x ?? this.width) - x - 18, x - free - 18];
      const { width } = this.context.measureText(text);
      const room = Math.max(after, before);
      const fitting = width <= room ? text : `${text.slice(0, Math.max((text.length * room) / width - 2, 0))}…`;
      const left = after >= Math.min(width, before) ? x + 9 : x - 9 - this.context.measureText(fitting).width;
      free = room >= Math.min(width, 70) ? Math.max(x, this.text(fitting, left, y, style.ink)) : x;
      group.isCut = width > room;
    });
    const away = ({ x }) => Math.abs(x - this.x(now));
    const [near] = groups.filter((group) => away(group) < 12).sort((a, b) => away(a) - away(b));
    if (near?.isCut) this.tag(near.text, near.x + 7, y);
  }

  /** A label that lies over whatever is there. */
  tag(text, x, y) {
    const width = this.context.measureText(text).width + 12;
    const left = clamp(x, 0, Math.max(this.width - width, 0));
    this.box(left, y - 9, width, 18, css(style.ink), 5);
    this.text(text, left + 6, y + 0.5, style.paper);
  }

  plot(against) {
    const { context } = this;
    const ceiling = Math.max(against.worst.metres ?? 0, show.tolerance.metres);
    const y = (metres) => PLOT_HEIGHT - Math.min(metres / ceiling, 1) * (PLOT_HEIGHT - 18);
    const errors = numbers(against.errors);
    context.beginPath();
    context.moveTo(this.x(0), y(0));
    numbers(against.times).forEach((time, index) => context.lineTo(this.x(time), y(errors[index])));
    context.lineTo(this.x(this.clip.duration), y(0));
    Object.assign(context, { fillStyle: css(style.other, 0.15), strokeStyle: css(style.other), lineWidth: 1.5 });
    context.fill();
    context.stroke();
    const limit = y(show.tolerance.metres);
    for (let x = MARGIN; x < this.width - MARGIN; x += 8) this.box(x, limit - 0.5, 4, 1, css(style.faint));
    const legend = `┄ tolerance ${show.tolerance.text}`;
    this.text(legend, this.width - MARGIN - context.measureText(legend).width, 7, style.faint);
  }

  draw(time, picked) {
    const { against } = this.clip;
    if (against) this.plot(against);
    const note = against ? `Difference now: ${lengthText(errorAt(against, time))}` : other && `${other.name} has no such clip`;
    if (note) this.text(note, MARGIN, 7, style.other);
    this.ruler();
    this.keys(picked);
    this.events(time);
    const top = against ? 16 : this.height - 50;
    this.box(this.x(time) - 1, top, 2, this.height - 20 - top, css(style.accent));
    this.box(this.x(time) - 4, this.height - 48, 8, 26, css(style.accent), 4);
  }
}
