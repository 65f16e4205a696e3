// The keys, and the sheet that lists them.
/** What one press turns or pans the camera by, as pixels of a drag. */
const KEY_DRAG = 24;

const dragBy = (x, y) => (event) => moveCamera(() => (event.shiftKey ? camera.panBy(x, y) : camera.turnBy(x, y)));
const zoomBy = (factor) => () => moveCamera(() => camera.zoomBy(factor));
const lookFrom = (yaw, pitch) => () => moveCamera(() => Object.assign(camera.orbit, { yaw, pitch }));
const stepBy = (way) => (event) => (event.shiftKey ? stepKey(way) : stepFrame(way));
const moveInList = (way) => () => (focusedList() ?? lists.clips).move(way);
const changeSpeed = (way) => () => setSpeed(SPEEDS[SPEEDS.indexOf(state.speed) + way] ?? state.speed);
const focusedList = () => Object.values(lists).find(({ box }) => box === document.activeElement);

/** For each row of the sheet: its keys as they are printed, what they do, and the action of each `key` in lower case. */
const SHORTCUTS = [
  ["Space", "Play or pause", { " ": togglePlay }],
  ["← →", "Step a frame; with Shift, a key", { arrowleft: stepBy(-1), arrowright: stepBy(1) }],
  ["Home End", "Go to the start or the end", { home: () => seek(0), end: () => seek(Infinity) }],
  ["[ ]", "Slower or faster", { "[": changeSpeed(-1), "]": changeSpeed(1) }],
  ["↑ ↓", "Another clip, or another row of the list in focus", { arrowup: moveInList(-1), arrowdown: moveInList(1) }],
  ["/", "Filter that list", { "/": () => (focusedList() ?? lists.clips).filter.focus() }],
  ["I J K L", "Orbit; with Shift, pan", { i: dragBy(0, KEY_DRAG), j: dragBy(KEY_DRAG, 0), k: dragBy(0, -KEY_DRAG), l: dragBy(-KEY_DRAG, 0) }],
  ["+ −", "Zoom", { "+": zoomBy(1.2), "=": zoomBy(1.2), "-": zoomBy(1 / 1.2) }],
  ["1 3 7", "Look from the front, the side or the top", { 1: lookFrom(0, 0), 3: lookFrom(Math.PI / 2, 0), 7: lookFrom(0, Math.PI / 2) }],
  ["R", "Reset the view", { r: () => moveCamera(() => camera.reset()) }],
  ["W", "Go to the worst moment of a comparison", { w: goToWorst }],
  ["Esc", "Let go of the bone", { escape: () => pick(null) }],
  ["?", "Show this sheet", { "?": () => element("shortcuts").showModal() }],
];
const KEYS = new Map(SHORTCUTS.flatMap(([, , actions]) => Object.entries(actions)));

/** Whether the control in focus needs the key. Only a text field takes Space. */
function isTakenBy(target, key) {
  if (element("shortcuts").open || target.matches("[type=search], [type=number]")) return true;
  return target.matches("#parameters input") && /^(arrow|home|end)/.test(key);
}

function listenToKeys() {
  for (const [keys, effect] of SHORTCUTS) {
    element("keys").append(make("dt", {}, ...keys.split(" ").map((key) => make("kbd", {}, key))), make("dd", {}, effect));
  }
  document.onkeydown = (event) => {
    const key = event.key.toLowerCase();
    // Many layouts type brackets with AltGr, which counts as Ctrl and Alt.
    const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (!KEYS.has(key) || isChord || isTakenBy(event.target, key)) return;
    event.preventDefault();
    KEYS.get(key)(event);
  };
  // Firefox presses the button in focus when Space comes up.
  document.onkeyup = (event) => event.key === " " && !isTakenBy(event.target, " ") && event.preventDefault();
  // A parameter that was set with the pointer must not keep the arrows.
  element("parameters").onpointerup = () => setTimeout(() => document.activeElement.matches("[type=radio], [type=range]") && document.activeElement.blur());
}
