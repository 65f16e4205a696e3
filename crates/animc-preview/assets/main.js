// The page's state, and what changes it.
/** Seconds for which a clip that does not loop keeps its last pose before it is played again. */
const REST = 0.6;
/** A clip that has no frame rate steps from key to key, but by at most one tick of the game. */
const TICKS_PER_SECOND = 20;

const camera = new Camera();
/** A comparison opens on the clip that differs most. */
const errors = main.clips.map(({ against }) => (against ? (against.worst.metres ?? Infinity) : -1));
const state = { clip: errors.indexOf(Math.max(...errors)), time: 0, playing: !matchMedia("(prefers-reduced-motion: reduce)").matches, speed: 1, picked: null, layers: {} };
const currentClip = () => main.clips[state.clip];
const shownTime = () => Math.min(state.time, currentClip().duration);
let drawn = null;
let [requested, lastFrame] = [false, null];

function redraw() {
  if (!requested) requestAnimationFrame(frame);
  requested = true;
}

function frame(now) {
  const { duration, loop } = currentClip();
  requested = false;
  const running = state.playing && duration > 0;
  if (running) {
    const elapsed = Math.min((now - (lastFrame ?? now)) / 1000, 0.25);
    state.time = (state.time + elapsed * state.speed) % (duration + (loop === "loop" ? 0 : REST * state.speed));
    redraw();
  }
  lastFrame = running ? now : null;
  draw(currentClip(), shownTime());
}

/** The other's pose: in the partner of this clip, or at rest if this clip moves nothing. */
function ghostOf({ against, tracks }, time) {
  if (against) return poseOf(other, other.clips[against.clip], time + against.offset);
  return Object.keys(tracks).length ? null : poseOf(other, null, 0);
}

function draw(clip, time) {
  const { layers, picked } = state;
  const pose = poseOf(main, clip, time);
  const ghost = layers.other ? ghostOf(clip, time) : null;
  camera.aim(clip.framing, pose, ...fitCanvas(element("overlay")));
  stage?.draw(camera, layers.model ? pose : null, ghost, picked);

  const overlay = new Overlay(element("overlay"), camera);
  const thickness = clamp((camera.focalLength * camera.radius) / camera.distance / (layers.model ? 70 : 45), 2, 8);
  if (layers.skeleton && !layers.model) overlay.boneShadows(pose);
  if (layers.skeleton) overlay.skeleton(main, pose, thickness, ([from, , limb]) => (from === picked ? style.accent : style.limbs[limb]));
  if (ghost && !(other.boxes && stage)) overlay.skeleton(other, ghost, thickness * 0.45, () => style.other);
  const zones = main.zones.filter((_, zone) => clip.zones[zone].some(([from, to]) => from <= time && time < to));
  if (layers.targets) overlay.targets(pose);
  if (layers.zones) overlay.zones(pose, zones);
  if (layers.locators) overlay.locators(pose);
  overlay.writeLabels();
  if (picked !== null) overlay.pivot(pose[picked]);
  overlay.compass();
  new Timeline(element("chart"), clip).draw(time, picked);

  element("scrub").value = time;
  element("play").setAttribute("aria-pressed", state.playing);
  const frameText = clip.rate ? ` · frame ${Math.floor(time * clip.rate + 1e-3)}` : "";
  element("clock").textContent = `${time.toFixed(2)} / ${clip.duration.toFixed(2)} s${frameText}`;
  element("picked").hidden = picked === null;
  if (picked !== null) {
    const place = origin(pose[picked]).map((metres) => (Math.round(metres * 160) / 10).toFixed(1));
    element("picked").textContent = `${main.nodes[picked].name} at ${place.join(", ")} px`;
  }
  drawn = { clip: state.clip, time, pose, ghost, zones, places: pose.map((matrix) => camera.project(origin(matrix))) };
}

function seek(time) {
  Object.assign(state, { time: clamp(time, 0, currentClip().duration), playing: false });
  redraw();
}

/** `way` is 1 or -1. */
function step(way) {
  const [{ rate, keys }, time] = [currentClip(), shownTime()];
  if (rate) return seek((way * Math.floor(way * time * rate + 1e-3) + way) / rate);
  const key = numbers(keys)[countUpTo(numbers(keys), time + way * 1e-4) + Math.min(way, 0)] ?? way * Infinity;
  seek(clamp(key, time - 1 / TICKS_PER_SECOND, time + 1 / TICKS_PER_SECOND));
}

function togglePlay() {
  state.playing = !state.playing;
  redraw();
}

function chooseClip(index, time = 0) {
  Object.assign(state, { clip: clamp(index, 0, main.clips.length - 1), time });
  const { duration, tracks, against } = currentClip();
  markRow(clipRows, state.clip);
  boneRows.forEach((button, node) => button.classList.toggle("still", !tracks[node]));
  element("scrub").max = duration;
  element("worst").hidden = !against;
  if (against) element("worst").textContent = `Go to worst: ${against.worst.text}, ${against.worst.node} at ${against.worst.time.toFixed(2)} s`;
  redraw();
}

function pick(node) {
  state.picked = node;
  markRow(boneRows, node);
  redraw();
}

const nodeNamed = (wanted) => (main.nodes.some(({ name }) => name === wanted) ? main.nodes.findIndex(({ name }) => name === wanted) : null);

function goToWorst() {
  const { worst } = currentClip().against ?? {};
  if (!worst) return;
  seek(worst.time);
  pick(nodeNamed(worst.node));
}

function resetView() {
  camera.reset();
  redraw();
}

const KEYS = {
  " ": togglePlay,
  ArrowLeft: () => step(-1),
  ArrowRight: () => step(1),
  ArrowUp: () => chooseClip(state.clip - 1),
  ArrowDown: () => chooseClip(state.clip + 1),
  Home: () => seek(0),
  End: () => seek(Infinity),
  Escape: () => pick(null),
  r: resetView,
  w: goToWorst,
};

function listen() {
  const clicks = { play: togglePlay, back: KEYS.ArrowLeft, forward: KEYS.ArrowRight, reset: resetView, worst: goToWorst };
  for (const [id, action] of Object.entries(clicks)) element(id).onclick = action;
  element("scrub").oninput = ({ target }) => seek(target.valueAsNumber);
  element("speed").onchange = ({ target }) => (state.speed = Number(target.value));
  camera.listen(element("overlay"), redraw, (x, y) => pick(nodeAt(x, y, camera, drawn.pose, state.layers)));
  new ResizeObserver(redraw).observe(element("view"));
  document.onkeydown = (event) => {
    if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey || event.target === element("speed")) return;
    event.preventDefault();
    KEYS[event.key]();
  };
}

/** Takes up where the page was before it loaded itself again. Clips and nodes go by name, as their order may change. */
function restore() {
  addEventListener("animc-reload", () => {
    history.replaceState({ ...state, clip: currentClip().name, picked: main.nodes[state.picked]?.name, orbit: camera.orbit }, "");
  });
  const { clip, picked, orbit, ...rest } = history.state ?? {};
  if (!orbit) return;
  Object.assign(state, rest, { clip: main.clips.findIndex(({ name }) => name === clip), picked: nodeNamed(picked) });
  camera.orbit = orbit;
  element("speed").value = state.speed;
}

fillHeader();
restore();
const atlas = main.texture && Object.assign(new Image(), { src: main.texture });
if (atlas) await new Promise((resolve) => (atlas.onload = resolve));
const stage = Stage.open(element("stage"), atlas);
const clipRows = listClips(chooseClip);
const boneRows = listBones((node) => pick(node === state.picked ? null : node));
listLayers(state.layers, Boolean(main.boxes && stage), redraw);
element("timeline").classList.toggle("plotted", Boolean(other));
if (!stage) element("hint").textContent = "This browser has no WebGL 2, so it shows only the skeleton";
listen();
chooseClip(state.clip, state.time);
pick(state.picked);
/** For tests: the clip, the time, the matrices, the zones and the places on the canvas of the last frame. */
window.animcDrawn = () => drawn;
