// Vectors are arrays of 3. A matrix is an array of 12: its three axes, then its origin.
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const add = (a, b) => a.map((value, index) => value + b[index]);
const scale = (a, factor) => a.map((value) => value * factor);
const subtract = (a, b) => add(a, scale(b, -1));
const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
const mix = (a, b, share) => a.map((value, index) => value + (b[index] - value) * share);
const origin = (matrix) => matrix.slice(9);
const longestAxis = (matrix) => Math.max(...[0, 3, 6].map((at) => Math.hypot(...matrix.slice(at, at + 3))));

/** A point under a matrix, or a direction if `w` is 0. */
function transform(m, [x, y, z], w = 1) {
  return [0, 1, 2].map((row) => m[row] * x + m[row + 3] * y + m[row + 6] * z + m[row + 9] * w);
}

function multiply(a, b) {
  return [0, 3, 6, 9].flatMap((at) => transform(a, b.slice(at, at + 3), at === 9 ? 1 : 0));
}

function compose(translation, [x, y, z, w], [sx, sy, sz]) {
  return [
    ...scale([1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)], sx),
    ...scale([2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)], sy),
    ...scale([2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)], sz),
    ...translation,
  ];
}

function slerp(from, to, share) {
  const cosine = dot(from, to);
  const angle = Math.acos(Math.min(Math.abs(cosine), 1));
  const weight = (part) => (angle < 1e-4 ? part : Math.sin(part * angle));
  const sum = add(scale(from, weight(1 - share)), scale(to, cosine < 0 ? -weight(share) : weight(share)));
  return scale(sum, 1 / Math.hypot(...sum));
}

/** How many of the rising `values` are at most `limit`. */
function countUpTo(values, limit) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = values[middle] <= limit ? [middle + 1, high] : [low, middle];
  }
  return low;
}
