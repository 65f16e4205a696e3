// What is drawn over the model: skeletons, markers and axes. And finding what lies under the pointer.
const isShown = (matrix) => longestAxis(matrix) > 0;

class Overlay {
  /** `context` has its origin at the corner of the camera's pane. */
  constructor(context, camera) {
    this.context = context;
    this.camera = camera;
    this.labels = [];
  }

  /** The outline of two circles and all between them. */
  capsule(from, to, fromRadius, toRadius, fill, rim, rimWidth = 1.5) {
    const { context } = this;
    const angle = Math.atan2(to.y - from.y, to.x - from.x);
    context.beginPath();
    context.arc(from.x, from.y, fromRadius, angle + Math.PI / 2, angle - Math.PI / 2);
    context.arc(to.x, to.y, toRadius, angle - Math.PI / 2, angle + Math.PI / 2);
    context.closePath();
    Object.assign(context, { fillStyle: fill, strokeStyle: rim, lineWidth: rimWidth });
    context.stroke();
    context.fill();
  }

  line(from, to, colour, width) {
    this.capsule(from, to, width / 2, width / 2, colour, "transparent");
  }

  /** Beside a marker that takes `gap` pixels around `at`. Labels are written last, by `writeLabels`. */
  label(at, text, colour, gap) {
    this.labels.push({ at, text, colour, gap });
  }

  /** Each on the side of its marker that is free, and left out if neither is. */
  writeLabels() {
    const { context } = this;
    const taken = this.labels.map(({ at }) => ({ x: at.x - 6, y: at.y, width: 12 }));
    for (const { at, text, colour, gap } of this.labels) {
      const { width } = context.measureText(text);
      const covers = (x) => taken.some((box) => Math.abs(box.y - at.y) < 13 && box.x < x + width && x < box.x + box.width);
      const x = [at.x + gap, at.x - gap - width].find((left) => left + width < this.camera.size[0] && left > 0 && !covers(left));
      if (x === undefined) continue;
      taken.push({ x, y: at.y, width });
      Object.assign(context, { fillStyle: css(colour), strokeStyle: css(style.paper, 0.9), lineWidth: 3 });
      context.strokeText(text, x, at.y);
      context.fillText(text, x, at.y);
    }
  }

  /** `colourOf` gets each link. */
  skeleton(subject, pose, thickness, colourOf) {
    const joints = pose.map((matrix) => (isShown(matrix) ? this.camera.project(origin(matrix)) : null));
    const bones = subject.links.length ? subject.links : subject.nodes.map((_, node) => [node, node, 0]);
    const depth = ([from, to]) => joints[from].depth + joints[to].depth;
    for (const link of bones.filter(([from, to]) => joints[from] && joints[to]).sort((a, b) => depth(b) - depth(a))) {
      const [from, to] = link;
      this.capsule(joints[from], joints[to], thickness, from === to ? thickness : thickness * 0.45, css(colourOf(link)), css(style.paper), 2);
    }
  }

  boneShadows(subject, pose) {
    const onGround = ([x, y, z]) => this.camera.project([x + style.slant[0] * Math.max(y, 0), 0, z + style.slant[1] * Math.max(y, 0)]);
    for (const link of subject.links.filter(([, to]) => isShown(pose[to]))) {
      const [from, to] = link.slice(0, 2).map((node) => onGround(origin(pose[node])));
      if (from && to) this.line(from, to, css(style.grid), 3);
    }
  }

  zones(pose, zones) {
    for (const zone of zones.filter(({ node }) => isShown(pose[node]))) {
      const [from, to] = zone.ends.map((end) => this.camera.project(transform(pose[zone.node], end)));
      if (!from || !to) continue;
      const [radius, colour] = [zone.radius * longestAxis(pose[zone.node]), style.zones[Number(zone.strikes)]];
      const outline = [from, to, radius * from.pixels, radius * to.pixels];
      this.capsule(...outline, "transparent", css(style.paper, 0.8), 4);
      this.capsule(...outline, css(colour, 0.14), css(colour), 2);
      this.label(to, zone.name, colour, radius * to.pixels + 4);
    }
  }

  locators(pose) {
    main.nodes.forEach(({ name, role }, node) => {
      const at = ["locator", "camera"].includes(role) && isShown(pose[node]) && this.camera.project(origin(pose[node]));
      if (!at) return;
      this.capsule(at, at, 4.5, 4.5, css(role === "camera" ? style.ink : style.locator), css(style.paper), 3);
      this.label(at, name, style.ink, 9);
    });
  }

  targets(pose) {
    for (const { name, point, node } of main.targets) {
      const [at, bone] = [point, node === null ? point : origin(pose[node])].map((end) => this.camera.project(end));
      if (!at || !bone) continue;
      this.line(at, bone, css(style.target, 0.6), 1.5);
      this.capsule(at, at, 9, 9, "transparent", css(style.target), 2);
      this.line(at, at, css(style.target), 5);
      this.label(at, name, style.target, 14);
    }
  }

  /** The pivot and the axes of one node. */
  pivot(matrix) {
    const at = this.camera.project(origin(matrix));
    if (!at) return;
    style.axes.forEach((colour, axis) => {
      const direction = matrix.slice(axis * 3, axis * 3 + 3);
      const tip = this.camera.project(add(origin(matrix), scale(direction, 42 / at.pixels / (Math.hypot(...direction) || 1))));
      if (tip) this.capsule(at, tip, 1.2, 1.2, css(colour), css(style.paper), 2);
    });
    this.capsule(at, at, 4, 4, css(style.accent), css(style.paper), 3);
  }

  /** The crosshair, and a veil over all that lies outside the game's screen. */
  screen() {
    const { context } = this;
    const { size, screen } = this.camera;
    const [x, y] = scale(size, 0.5);
    context.beginPath();
    context.rect(0, 0, ...size);
    context.rect(x - screen[0] / 2, y - screen[1] / 2, ...screen);
    context.fillStyle = css(style.paper, 0.8);
    context.fill("evenodd");
    this.line({ x: x - 7, y }, { x: x + 7, y }, css(style.faint), 2);
    this.line({ x, y: y - 7 }, { x, y: y + 7 }, css(style.faint), 2);
  }

  compass() {
    const { right, up, back, size } = this.camera;
    const reach = Math.min(...size) < 360 ? 20 : 30;
    const centre = { x: reach + 14, y: size[1] - reach - 14 };
    this.context.textAlign = "center";
    for (const axis of [0, 1, 2].sort((a, b) => back[a] - back[b])) {
      const tip = { x: centre.x + right[axis] * reach, y: centre.y - up[axis] * reach };
      this.line(centre, tip, css(style.axes[axis]), 2);
      this.line(tip, tip, css(style.axes[axis]), 16);
      this.context.fillStyle = css(style.paper);
      this.context.fillText("XYZ"[axis], tip.x, tip.y + 0.5);
    }
  }
}

/** The node of the nearest box under a place on the canvas, or else of a joint close to it. */
function nodeAt(x, y, camera, pose, shown) {
  const nearest = (candidates) => candidates.reduce((a, b) => (b.distance < a.distance ? b : a), { distance: Infinity }).node;
  const joints = pose.map((matrix, node) => {
    const at = camera.project(origin(matrix));
    return { node, distance: at && isShown(matrix) ? Math.hypot(at.x - x, at.y - y) : Infinity };
  });
  const boxes = [...(shown.model ? quadsOf(main) : [])].flatMap(({ node, corners }) => {
    const quad = corners.map((corner) => camera.project(transform(pose[node], corner)));
    if (quad.includes(null)) return [];
    const sides = quad.map((a, at) => (a.x - x) * (quad[(at + 1) % 4].y - y) - (a.y - y) * (quad[(at + 1) % 4].x - x));
    if (!sides.every((side) => side > 0) && !sides.every((side) => side < 0)) return [];
    const [down, across] = [sides[3] / (sides[3] + sides[1]), sides[0] / (sides[0] + sides[2])];
    return { node: holders[node], distance: quad[0].depth + (quad[1].depth - quad[0].depth) * down + (quad[3].depth - quad[0].depth) * across };
  });
  const joint = (reach) => nearest(joints.filter(({ distance }) => shown.skeleton && distance < reach));
  return joint(7) ?? nearest(boxes) ?? joint(20) ?? null;
}
