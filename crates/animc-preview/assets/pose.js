// The scene's data, and its poses. animc has made every curve holds or straight lines, so this only joins keys.
const element = (id) => document.getElementById(id);
const show = JSON.parse(element("data").textContent);
const { main, other, beside, comparison, graph, style } = show;
const css = (colour, opacity = 1) => `rgb(${colour.join(" ")} / ${opacity})`;

const pool = (() => {
  const text = atob(show.pool);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Float32Array(bytes.buffer);
})();
const numbers = ([start, length]) => pool.subarray(start, start + length);

/** Where translation, rotation, scale and visibility lie in a node's rest values. */
const PARTS = [[0, 3], [3, 7], [7, 10], [10, 11]];
/** A quad is its node, then a position and a UV for each corner. */
const QUAD_LENGTH = 21;

function sample([timeRange, valueRange, steps], time) {
  const [times, values] = [numbers(timeRange), numbers(valueRange)];
  const width = values.length / times.length;
  const key = (index) => [...values.subarray(index * width, (index + 1) * width)];
  const next = countUpTo(times, time + show.jumpLead);
  if (next === 0 || next === times.length || steps) return key(Math.max(next - 1, 0));
  const share = Math.max(time - times[next - 1], 0) / (times[next] - times[next - 1]);
  return (width === 4 ? slerp : mix)(key(next - 1), key(next), share);
}

/** The translation, rotation, scale and visibility of each node. Without a clip, the rest pose. */
function localsOf(subject, clip, time) {
  return subject.nodes.map((node, index) => {
    const curves = clip?.tracks[index]?.curves ?? [];
    return PARTS.map((range, part) => (curves[part] ? sample(curves[part], time) : [...numbers(node.rest).subarray(...range)]));
  });
}

/** The world matrix of each node; a hidden one has axes of no length. */
function poseOf(subject, clip, time) {
  const pose = [];
  localsOf(subject, clip, time).forEach(([translation, rotation, size, [visible]], index) => {
    const { parent } = subject.nodes[index];
    const local = compose(translation, rotation, scale(size, visible));
    pose.push(parent === null ? local : multiply(pose[parent], local));
  });
  return pose;
}

/** For each node, the bone or moving node that it is fixed to; itself if it is one, or if there is none. */
const holders = main.nodes.reduce((found, { parent, role }, node) => {
  const isFree = (index) => main.nodes[index].role !== "object" || main.clips.some(({ tracks }) => tracks[index]);
  found.push(isFree(node) || parent === null || !isFree(found[parent]) ? node : found[parent]);
  return found;
}, []);

function* quadsOf(subject) {
  const all = numbers(subject.quads);
  for (let at = 0; at < all.length; at += QUAD_LENGTH) {
    yield { node: all[at], corners: [1, 6, 11, 16].map((start) => [...all.subarray(at + start, at + start + 5)]) };
  }
}
