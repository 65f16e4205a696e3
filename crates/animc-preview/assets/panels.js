// What the header, the banners, the lists and the switches say.
const cell = (text, className = "") => make("span", { className }, text);
const note = (text, className = "") => make("small", { className }, text);
const isOver = ({ metres }) => metres === null || metres > comparison.tolerance.metres;

function fillHeader() {
  for (const name of ["sky", "ink", "faint", "paper", "accent", "other"]) document.body.style.setProperty(`--${name}`, css(style[name]));
  const parts = [counted(main.clips.length, "clip"), counted(main.nodes.length, "node"), main.boxes && counted(main.boxes, "cube")];
  element("title").textContent = main.name;
  element("summary").textContent = parts.filter(Boolean).join(" · ");
  element("failure").hidden = !show.failure;
  if (show.failure) {
    const lead = main.nodes.length ? "The last save could not be read, so this is the one before." : "The input could not be read.";
    element("failure").append(make("strong", {}, lead), make("pre", {}, show.failure));
  }
  if (comparison) fillVerdict();
  if (!companion) return;
  const { mesh } = companion;
  const triangles = mesh && counted(mesh.triangles, "triangle") + (mesh.parts.length ? "" : ", too many to show");
  element("left-caption").textContent = beside ? "Retargeted" : `Minecraft · ${counted(main.boxes, "cube")}`;
  element("right-caption").textContent = beside ? `Source · ${beside.name}` : `Source · ${triangles}`;
  if (!comparison?.isSideBySide) return;
  element("left-caption").textContent = main.name;
  element("right-caption").textContent = beside.name;
}

/** The result of the whole comparison. What was not compared comes before any figure. */
function fillVerdict() {
  const { worst, tolerance, compared, total, onlyHere, onlyThere, notes } = comparison;
  const overCount = main.clips.filter(({ against }) => against && isOver(against.worst)).length;
  const lacks = (subject, names) => {
    const listed = names.slice(0, 4).join(", ") + (names.length > 4 ? ` and ${names.length - 4} more` : "");
    return names.length ? `${subject.name} lacks ${listed}.` : "";
  };
  let lead = `Nothing was compared with ${other.name}.`;
  if (worst && compared < total) lead = `Only ${compared} of ${total} clips were compared with ${other.name}.`;
  else if (worst) lead = `${total ? counted(total, "clip") : "The rest pose"} compared with ${other.name}.`;
  const sentences = [
    lacks(other, onlyHere.map((clip) => main.clips[clip].name)),
    lacks(main, onlyThere.map(({ clip }) => other.clips[clip].name)),
    worst && `Worst ${worst.text}${overCount ? `; ${overCount} over` : isOver(worst) ? ", over" : ", within"} ${tolerance.text}.`,
    ...notes,
  ];
  const verdict = element("verdict");
  verdict.append(make("strong", {}, lead), ` ${sentences.filter(Boolean).join(" ")}`);
  verdict.className = worst && isOver(worst) ? "over" : worst && compared === total && !comparison.differsAtRest ? "within" : "partial";
  verdict.hidden = false;
}

function clipItems() {
  return clips.map((clip, value) => {
    let remark = note(`${clip.loop === "once" || !clip.duration ? "" : `${clip.loop} · `}${seconds(clip.duration)}`);
    if (clip === liveClip) remark = note("set parameters");
    if (clip.against) remark = note(clip.against.worst.text, isOver(clip.against.worst) ? "over" : "");
    else if (comparison?.total && !comparison.isSideBySide) remark = note(clip.partner ? "missing" : "only here", "partial");
    return { value, name: clip.name, cells: [cell(clip.name), remark] };
  });
}

/** In the order of a tree. */
function boneItems() {
  const children = main.nodes.map(() => []);
  const pending = [];
  main.nodes.forEach(({ parent }, node) => (parent === null ? pending : children[parent]).unshift([node, 0]));
  const items = [];
  while (pending.length) {
    const [node, depth] = pending.pop();
    const { name, role } = main.nodes[node];
    const label = cell(name);
    label.style.setProperty("--depth", Math.min(depth, 10));
    items.push({ value: node, name, cells: [label, note(["bone", "object"].includes(role) ? "" : role)] });
    for (const [child] of children[node]) pending.push([child, depth + 1]);
  }
  return items;
}

function eventItems({ events, origin: start = 0 }) {
  return events.map((event, value) => {
    const details = [event.kind, event.node !== null && `at ${main.nodes[event.node].name}`].filter(Boolean).join(" ");
    return { value, name: eventText(event), cells: [note(seconds(start + event.time)), make("span", {}, event.payload, " ", note(details))] };
  });
}

/** Adds a switch for each thing that the view can show, and sets `shown` as they are switched. */
function listSwitches(shown, hasStage, changed) {
  const hasRole = (...roles) => main.nodes.some(({ role }) => roles.includes(role));
  const hasModel = Boolean(main.boxes && hasStage);
  for (const [key, label, colour, present, on] of [
    ["model", "Model", style.ink, hasModel, true],
    ["companion", comparison?.isSideBySide ? beside.name : beside ? "Source" : "Source mesh", style.limbs[2], beside || (companion && hasStage), true],
    ["other", other?.name, style.other, other && !comparison.isSideBySide, true],
    ["skeleton", "Skeleton", style.limbs[1], true, !hasModel],
    ["locators", hasRole("locator") ? "Locators" : "Cameras", style.locator, hasRole("locator", "camera"), show.markers],
    ["zones", "Hit zones", style.zones[0], main.zones.length, show.markers],
    ["targets", "Targets", style.target, main.targets.length, show.markers],
  ]) {
    if (!present) {
      delete shown[key];
      continue;
    }
    shown[key] ??= on;
    const button = make("button", { title: `Show or hide: ${label}`, ariaPressed: shown[key] }, label);
    button.style.setProperty("--dot", css(colour));
    button.onclick = () => {
      button.ariaPressed = shown[key] = !shown[key];
      changed();
    };
    element("switches").append(button);
  }
}
