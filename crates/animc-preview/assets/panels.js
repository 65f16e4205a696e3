// The lists and switches around the view. Names only ever become text nodes.
const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function row(list, name, note, onclick) {
  const button = make("button", { title: name, onclick }, make("span", {}, name), make("small", {}, note));
  element(list).append(button);
  return button;
}

/** Marks one of the rows, and scrolls its list to it. */
function markRow(rows, chosen) {
  rows.forEach((button, index) => button.setAttribute("aria-pressed", index === chosen));
  const button = rows[chosen];
  if (!button) return;
  const list = button.parentElement;
  list.scrollTop = clamp(list.scrollTop, button.offsetTop + button.offsetHeight - list.clientHeight, button.offsetTop);
}

function fillHeader() {
  for (const name of ["sky", "ink", "faint", "paper", "accent", "other"]) document.body.style.setProperty(`--${name}`, css(style[name]));
  const parts = [counted(main.clips.length, "clip"), counted(main.nodes.length, "node"), main.boxes && counted(main.boxes, "box", "boxes")];
  element("title").textContent = main.name;
  element("summary").textContent = parts.filter(Boolean).join(" · ") + (other ? ` · against ${other.name}` : "");
}

function listClips(choose) {
  return main.clips.map((clip, index) => {
    const length = `${clip.loop === "once" ? "" : `${clip.loop} · `}${clip.duration.toFixed(2)} s`;
    const button = row("clips", clip.name, other ? (clip.against?.worst.text ?? "only here") : length, () => choose(index));
    button.lastChild.classList.toggle("over", Boolean(other) && !(clip.against?.worst.metres <= show.tolerance.metres));
    return button;
  });
}

/** The rows by node, listed as a tree. */
function listBones(pick) {
  const children = main.nodes.map(() => []);
  const pending = [];
  main.nodes.forEach(({ parent }, node) => (parent === null ? pending : children[parent]).unshift([node, 0]));
  const rows = [];
  while (pending.length) {
    const [node, depth] = pending.pop();
    const { name, role } = main.nodes[node];
    rows[node] = row("bones", name, ["bone", "object"].includes(role) ? "" : role, () => pick(node));
    rows[node].style.setProperty("--depth", Math.min(depth, 13));
    for (const [child] of children[node]) pending.push([child, depth + 1]);
  }
  return rows;
}

/** Adds a switch for each layer that has something in it, and sets `layers` as they are switched. */
function listLayers(layers, hasModel, changed) {
  const hasRole = (...roles) => main.nodes.some(({ role }) => roles.includes(role));
  for (const [key, label, colour, present, on] of [
    ["model", "Model", style.ink, hasModel, true],
    ["skeleton", "Skeleton", style.limbs[1], true, !hasModel],
    ["locators", hasRole("locator") ? "Locators" : "Cameras", style.locator, hasRole("locator", "camera"), show.markers],
    ["zones", "Hit zones", style.zones[0], main.zones.length, show.markers],
    ["targets", "Targets", style.target, main.targets.length, show.markers],
    ["other", other?.name, style.other, other, true],
  ]) {
    if (!present) continue;
    layers[key] ??= on;
    const button = make("button", { title: `Show or hide: ${label}` }, label);
    button.style.setProperty("--dot", css(colour));
    button.setAttribute("aria-pressed", layers[key]);
    button.onclick = () => {
      button.setAttribute("aria-pressed", (layers[key] = !layers[key]));
      changed();
    };
    element("layers").append(button);
  }
}
