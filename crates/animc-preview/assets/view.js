// What the view shows at one moment: the model and, in a pane of its own, the figure that stands beside it.
/** The source of a retarget, or whichever input has the mesh that the cubes were fitted to. */
const companion = beside ?? [main, other].find((subject) => subject?.mesh) ?? null;

/** The other's pose: in the partner of this clip, or at rest if this clip moves nothing. */
function ghostOf({ against, partner, tracks }, time) {
  if (against) return poseOf(other, other.clips[against.clip], time + against.offset);
  if (partner) return poseOf(other, partner, time);
  return Object.keys(tracks).length ? null : poseOf(other, null, 0);
}

function zonesAt(clip, time) {
  if (clip.zones) return main.zones.filter((_, zone) => clip.zones[zone].some(([from, to]) => from <= time && time < to));
  if (!clip.session) return [];
  const mixer = clip.session.mixerAt(time);
  const isOn = (states) => !states.length || states.some(([layer, state]) => mixer.state(layer) === state);
  return main.zones.filter((_, zone) => isOn(graph.zones[zone]));
}

const boneThickness = (camera, isOverModel) => clamp((camera.focalLength * camera.radius) / camera.distance / (isOverModel ? 70 : 45), 2, 8);

class View {
  /** `shown` says which of the switches are on. */
  constructor(stage, camera, shown) {
    Object.assign(this, { stage, camera, shown });
  }

  /** Gives what it drew. */
  draw(clip, time, picked) {
    const { shown, camera } = this;
    const [width, height] = fitCanvas(element("overlay"));
    const isStacked = height > width;
    const corner = isStacked ? [0, height / 2] : [width / 2, 0];
    const pose = clip instanceof LiveClip ? clip.session.poseAt(time) : poseOf(main, clip, time);
    const ghost = other && !comparison.isSideBySide ? ghostOf(clip, time) : null;
    // A clip that only the other has was framed on the other's nodes.
    camera.aim(clip.framing, clip.partner ? ghost : pose, ...subtract([width, height], shown.companion ? corner : [0, 0]));
    this.context = blankContext(element("overlay"));
    this.stage?.clear();

    const drawn = { pose, ghost: shown.other ? ghost : null, zones: zonesAt(clip, time), companion: null };
    this.inPane([0, 0], camera, (overlay) => this.model(overlay, drawn, picked));
    if (shown.companion) drawn.companion = this.companion(corner, clip, time, companion === main ? pose : ghost);
    element("hint").hidden = Boolean(camera.screen);
    element("panes").className = shown.companion ? (isStacked ? "stacked" : "split") : "";
    return drawn;
  }

  inPane(corner, camera, draw) {
    const { context } = this;
    context.save();
    context.translate(...corner);
    context.beginPath();
    context.rect(0, 0, ...camera.size);
    context.clip();
    this.stage?.beginPane(corner, camera);
    draw(new Overlay(context, camera));
    context.restore();
  }

  model(overlay, { pose, ghost, zones }, picked) {
    const { stage, shown, camera } = this;
    const thickness = boneThickness(camera, shown.model);
    if (shown.model) stage.boxes(main, pose, camera, { isPicked: (node) => node === picked || holders[node] === picked });
    if (shown.skeleton && !shown.model) overlay.boneShadows(main, pose);
    if (shown.skeleton) overlay.skeleton(main, pose, thickness, ([from, , limb]) => (from === picked ? style.accent : style.limbs[limb]));
    if (ghost && other.boxes && stage) stage.boxes(other, ghost, camera, { passes: [PASS.ghostFill, PASS.ghostEdges] });
    else if (ghost) overlay.skeleton(other, ghost, thickness * 0.45, () => style.other);
    if (shown.targets) overlay.targets(pose);
    if (shown.zones) overlay.zones(pose, zones);
    if (shown.locators) overlay.locators(pose);
    overlay.writeLabels();
    if (picked !== null) overlay.pivot(pose[picked]);
    if (camera.screen) overlay.screen();
    else overlay.compass();
  }

  /** `pose` is that of a companion on the rig of one of the inputs. */
  companion(corner, clip, time, pose) {
    const { stage, shown } = this;
    let { camera } = this;
    const partner = beside?.clips[clip.beside];
    const isMissing = beside ? !partner && Object.keys(clip.tracks).length > 0 : !pose;
    if (beside) {
      pose = poseOf(beside, partner, time);
      camera = camera.alongside(partner?.framing ?? beside.restFraming, pose);
    }
    pose ??= poseOf(companion, null, 0);
    const hasMesh = Boolean(stage && companion.mesh?.parts.length);
    const hasModel = hasMesh || Boolean(stage && beside?.boxes);
    this.inPane(corner, camera, (overlay) => {
      if (hasMesh) stage.mesh(companion, pose, camera);
      else if (hasModel) stage.boxes(beside, pose, camera);
      else overlay.boneShadows(companion, pose);
      if (beside || shown.skeleton || !hasModel) overlay.skeleton(companion, pose, boneThickness(camera, hasModel) * 0.8, ([, , limb]) => style.limbs[limb]);
    });
    element("no-partner").hidden = !isMissing;
    const place = (matrix) => camera.project(origin(matrix));
    return { pose, corner, places: pose.map(place) };
  }
}
