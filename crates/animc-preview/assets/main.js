// Starts the page.
function listenToPointer() {
  const clicks = {
    play: togglePlay,
    back: () => stepFrame(-1),
    forward: () => stepFrame(1),
    "previous-key": () => stepKey(-1),
    "next-key": () => stepKey(1),
    reset: KEYS.get("r"),
    help: KEYS.get("?"),
    worst: goToWorst,
    restart: restartLive,
  };
  for (const [id, action] of Object.entries(clicks)) element(id).onclick = action;
  element("scrub").oninput = ({ target }) => seek(target.valueAsNumber);
  element("timeline").onpointermove = element("timeline").onpointerdown = (event) => timeline?.hover(event);
  element("timeline").onpointerleave = () => (element("tip").hidden = true);
  element("speed").onchange = ({ target }) => setSpeed(Number(target.value));
  camera.listen(element("overlay"), redraw, (x, y) => {
    if (x < camera.size[0] && y < camera.size[1]) pick(nodeAt(x, y, camera, drawn.pose, state.shown));
  });
  new ResizeObserver(redrawAll).observe(element("view"));
}

/** Takes up where the page was before it loaded itself again. All goes by name, as any order may change. */
function restore() {
  addEventListener("animc-reload", () => {
    // A page that holds only an error hands on what it was given.
    if (show.failure && !main.nodes.length) return;
    const values = state.clip === liveClip ? liveClip.session.mixerAt(shownTime()).parameters : [];
    const parameters = values.map((value, index) => [graph.parameters[index].name, value]);
    history.replaceState({ ...state, clip: state.clip.name, picked: main.nodes[state.picked]?.name, orbit: camera.orbit, parameters }, "");
  });
  const { clip, picked, orbit, shown, parameters = [], time, playing, speed } = history.state ?? {};
  if (!orbit) return;
  const named = (items, wanted) => items.findIndex(({ name }) => name === wanted);
  const node = named(main.nodes, picked);
  Object.assign(state, { time, playing, clip: clips[named(clips, clip)] ?? state.clip, picked: node < 0 ? null : node });
  Object.assign(state.shown, shown);
  camera.orbit = orbit;
  setSpeed(speed);
  const changes = parameters.map(([name, value]) => ({ tick: 0, parameter: named(graph?.parameters ?? [], name), value }));
  liveClip?.restart(changes.filter(({ parameter }) => parameter >= 0));
}

element("speed").append(...SPEEDS.map((speed) => new Option(`${speed}×`, speed, speed === 1, speed === 1)));
fillHeader();
restore();
lists.clips.fill(clipItems());
lists.bones.fill(boneItems());
listSwitches(state.shown, Boolean(view.stage), redraw);
if (!view.stage) element("hint").textContent = "This browser has no WebGL 2, so it shows only the skeleton";
arrangePanels();
listenToPointer();
listenToKeys();
chooseClip(state.clip, state.time);
pick(state.picked);

/** For tests: what the last frame drew and where, and what the layers were doing. */
window.animcDrawn = () => {
  if (!drawn) return null;
  const { clip, time, pose } = drawn;
  const { session } = clip;
  const layers = session && {
    tick: session.firstTick + session.frameAt(time),
    changes: session.changes,
    weights: graph.layers.map((_, layer) => session.mixerAt(time).weights(layer)),
  };
  const places = pose.map((matrix) => camera.project(origin(matrix)));
  return { ...drawn, clip: clip.name, keys: [...keysOf(clip, state.picked)], places, layers, orbit: camera.orbit, playing: state.playing, speed: state.speed };
};
