// The page's state, what changes it, and the frame that shows it.
/** Seconds for which a clip that does not loop keeps its last pose before it is played again. */
const REST = 0.6;
const TICKS_PER_SECOND = 20;
/** A key within so many seconds of a frame is on it, since packs round their times. */
const KEY_ROUNDING = 6e-4;
const SPEEDS = [0.1, 0.25, 0.5, 1, 2];

/** A comparison opens on the clip that differs most. */
const errors = clips.map(({ against }) => (against ? (against.worst.metres ?? Infinity) : -1));
const state = {
  clip: clips[errors.indexOf(Math.max(...errors))],
  time: 0,
  playing: !matchMedia("(prefers-reduced-motion: reduce)").matches,
  speed: 1,
  picked: null,
  shown: {},
};
const shownTime = () => Math.min(state.time, state.clip.duration);

const camera = new Camera();
const view = new View(await Stage.open(element("stage")), camera, state.shown);
const lists = {
  clips: new List("clips", (index) => chooseClip(clips[index])),
  bones: new List("bones", (node, isClick) => pick(isClick && node === state.picked ? null : node)),
  events: new List("events", goToEvent),
};
const showParameters = graph?.parameters.length ? listParameters(setParameter) : null;
let [drawn, timeline, listedEvents] = [null, null, null];
let [requested, lastFrame] = [false, null];

function redraw() {
  if (!requested) requestAnimationFrame(frame);
  requested = true;
}

/** For a change to anything in the timeline but the time. */
function redrawAll() {
  timeline = null;
  redraw();
}

function frame(now) {
  const { clip } = state;
  requested = false;
  const running = state.playing && clip.duration > 0;
  if (running) {
    const time = state.time + Math.min((now - (lastFrame ?? now)) / 1000, 0.25) * state.speed;
    state.time = clip === liveClip ? clip.keepInWindow(time) : time % (clip.duration + (clip.loop === "loop" ? 0 : REST * state.speed));
    redraw();
  }
  lastFrame = running ? now : null;
  draw(clip, shownTime());
}

function draw(clip, time) {
  const { picked } = state;
  // The live clip gets a new list whenever its session changes.
  if (clip.events !== listedEvents) {
    listedEvents = clip.events;
    lists.events.fill(eventItems(clip));
    timeline = null;
  }
  timeline ??= new Timeline(clip, picked);
  timeline.showTime(time);
  drawn = { ...view.draw(clip, time, picked), clip, time };

  const passed = clip.events.findLastIndex((event) => event.time <= time + 1e-4);
  if (clip.events[lists.events.marked]?.time !== clip.events[passed]?.time) lists.events.mark(passed);
  showParameters?.(clip.session?.mixerAt(time).parameters ?? graph.parameters.map((parameter) => parameter.default));
  element("scrub").value = time;
  element("play").ariaPressed = state.playing;
  const count = clip.session ? "" : ` · ${clip.rate === TICKS_PER_SECOND ? "tick" : "frame"} ${Math.floor((time + KEY_ROUNDING) * clip.rate)}`;
  setText(element("clock"), clip === liveClip ? seconds(clip.origin + time) : `${time.toFixed(2)} / ${seconds(clip.duration)}`);
  setText(element("frame"), count);
  element("picked").hidden = picked === null;
  if (picked !== null) {
    const place = origin(drawn.pose[picked]).map((metres) => (Math.round(metres * 160) / 10).toFixed(1));
    setText(element("picked"), `${main.nodes[picked].name} at ${place.join(", ")} px`);
  }
}

function seek(time) {
  Object.assign(state, { time: clamp(time, 0, state.clip.duration), playing: false });
  redraw();
}

/** `way` is 1 or -1. */
function stepFrame(way) {
  const { rate } = state.clip.session ?? state.clip;
  const time = (way * Math.floor((way * shownTime() + KEY_ROUNDING) * rate) + way) / rate;
  // The frame before a key that jumps would not show that key.
  seek(numbers(state.clip.keys).findLast((key) => Math.abs(key - time) < KEY_ROUNDING) ?? time);
}

/** To a key of the picked bone or of any; where the layers play, to an event. */
function stepKey(way) {
  const { clip, picked } = state;
  const times = clip.session ? clip.events.map(({ time }) => time) : keysOf(clip, picked);
  seek(times[countUpTo(times, shownTime() + way * 2e-5) + Math.min(way, 0)] ?? way * Infinity);
}

function togglePlay() {
  state.playing = !state.playing;
  redraw();
}

function setSpeed(speed) {
  element("speed").value = state.speed = speed;
}

function chooseClip(clip, time = 0) {
  Object.assign(state, { clip, time });
  lists.clips.mark(clips.indexOf(clip));
  lists.bones.rows.forEach((row, node) => row.classList.toggle("still", !clip.tracks[node]?.moves));
  element("scrub").max = clip.duration;
  const worst = clip.against?.worst;
  element("worst").hidden = !worst || worst.metres === 0;
  if (worst) element("worst-text").textContent = `${worst.text}, ${main.nodes[worst.node]?.name ?? "a bone of the other"} at ${seconds(worst.time)}`;
  redrawAll();
}

function pick(node) {
  state.picked = node;
  lists.bones.mark(node);
  redrawAll();
}

function goToWorst() {
  const worst = state.clip.against?.worst;
  if (!worst) return;
  seek(worst.time);
  pick(worst.node);
}

function goToEvent(index) {
  const { time, node } = state.clip.events[index];
  lists.events.mark(index);
  seek(time);
  if (node !== null) pick(node);
}

/** From the timeline, the live clip carries on at that very moment. */
function setParameter(parameter, value) {
  const { clip } = state;
  let time = shownTime();
  if (clip !== liveClip && clip.session) time = liveClip.continueFrom(clip.session, time);
  else if (clip !== liveClip) {
    liveClip.restart();
    time = 0;
  }
  time = liveClip.session.set(parameter, value, liveClip.keepInWindow(time));
  state.playing = true;
  chooseClip(liveClip, time);
}

function restartLive() {
  liveClip.restart();
  chooseClip(liveClip);
}

function moveCamera(move) {
  move();
  redraw();
}
