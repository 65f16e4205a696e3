// An orbiting camera, and the gestures that move it.
/** The player's eye looks along +Z, and no gesture moves it. */
const FIRST_PERSON = { yaw: Math.PI, pitch: 0, zoom: 1, pan: [0, 0, 0] };

class Camera {
  constructor() {
    this.reset();
  }

  reset() {
    this.orbit = { yaw: show.view.yaw, pitch: show.view.pitch, zoom: 1, pan: [0, 0, 0] };
  }

  /** Another camera that looks from the same side, at a figure of another size. */
  alongside(framing, pose) {
    const twin = new Camera();
    twin.orbit = { ...this.orbit, pan: scale(this.orbit.pan, framing.radius / this.radius) };
    twin.aim(framing, pose, ...this.size);
    return twin;
  }

  /** Aims at a clip's framing, for a pane of that size in CSS pixels. */
  aim(framing, pose, width, height) {
    const { screen } = framing;
    const { yaw, pitch, zoom, pan } = screen ? FIRST_PERSON : this.orbit;
    const [x, , z] = framing.anchor === null ? [0, 0, 0] : origin(pose[framing.anchor]);
    this.focus = add(add(framing.center, [x, 0, z]), pan);
    this.size = [width, height];
    // In first person, the size of the game's screen within the pane.
    this.screen = screen && scale([screen.aspect, 1], Math.min(height, width / screen.aspect));
    this.focalLength = screen ? this.screen[1] / 2 / screen.half : Math.min(height, width) / 2 / show.view.half;
    this.radius = framing.radius;
    this.distance = framing.distance / zoom;
    this.right = [Math.cos(yaw), 0, -Math.sin(yaw)];
    this.up = [-Math.sin(pitch) * Math.sin(yaw), Math.cos(pitch), -Math.sin(pitch) * Math.cos(yaw)];
    this.back = [Math.cos(pitch) * Math.sin(yaw), Math.sin(pitch), Math.cos(pitch) * Math.cos(yaw)];
    this.eye = add(this.focus, scale(this.back, this.distance));
  }

  /** The place on the canvas, the distance along the view, and the pixels in a metre; null behind the camera. */
  project(point) {
    const seen = subtract(point, this.eye);
    const depth = -dot(seen, this.back);
    const pixels = this.focalLength / depth;
    const [x, y] = [this.size[0] / 2 + dot(seen, this.right) * pixels, this.size[1] / 2 - dot(seen, this.up) * pixels];
    return depth > this.distance / 50 ? { x, y, depth, pixels } : null;
  }

  zoomBy(factor) {
    if (this.screen) return;
    this.orbit.zoom = clamp(this.orbit.zoom * factor, 0.05, 50);
  }

  panBy(x, y) {
    if (this.screen) return;
    const move = add(scale(this.right, -x), scale(this.up, y));
    this.orbit.pan = add(this.orbit.pan, scale(move, this.distance / this.focalLength));
  }

  turnBy(x, y) {
    if (this.screen) return;
    this.orbit.yaw -= x / 130;
    this.orbit.pitch = clamp(this.orbit.pitch + y / 130, -Math.PI / 2, Math.PI / 2);
  }

  listen(canvas, moved, clicked) {
    const pointers = new Map();
    let travelled = 0;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      travelled = pointers.size ? Infinity : 0;
      pointers.set(event.pointerId, [event.clientX, event.clientY]);
    };
    canvas.onpointermove = (event) => {
      const [from, to] = [pointers.get(event.pointerId), [event.clientX, event.clientY]];
      if (!from) return;
      const step = subtract(to, from);
      const [, finger] = [...pointers].find(([id]) => id !== event.pointerId) ?? [];
      if (finger) {
        this.zoomBy((Math.hypot(...subtract(to, finger)) + 1) / (Math.hypot(...subtract(from, finger)) + 1));
        this.panBy(...scale(step, 0.5));
      } else if (event.buttons > 1 || event.shiftKey) this.panBy(...step);
      else this.turnBy(...step);
      pointers.set(event.pointerId, to);
      travelled += Math.hypot(...step);
      moved();
    };
    canvas.onpointerup = (event) => {
      if (pointers.delete(event.pointerId) && travelled < 5) clicked(event.offsetX, event.offsetY);
    };
    canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    const scrolled = (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.04 : 0.0015)));
      moved();
    };
    canvas.addEventListener("wheel", scrolled, { passive: false });
  }
}

/** Gives a canvas as many pixels as it takes on the screen, and returns its size in CSS pixels. */
function fitCanvas(canvas) {
  const size = [canvas.clientWidth, canvas.clientHeight];
  const [width, height] = size.map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return size;
}

/** A cleared 2D context that counts in CSS pixels. */
function blankContext(canvas) {
  const [width, height] = fitCanvas(canvas);
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  Object.assign(context, { font: "12px system-ui, sans-serif", textAlign: "left", textBaseline: "middle", lineJoin: "round" });
  return context;
}
