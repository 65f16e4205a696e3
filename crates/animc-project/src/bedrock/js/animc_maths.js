// Written by animc. Vectors are [x, y, z], quaternions [x, y, z, w], and a matrix is its three axes and its origin.

export const add = (a, b) => a.map((value, i) => value + b[i]);
export const subtract = (a, b) => a.map((value, i) => value - b[i]);
export const scale = (a, factor) => a.map((value) => value * factor);
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
export const length = (a) => Math.sqrt(dot(a, a));
export const lerp = (a, b, part) => a.map((value, i) => value + (b[i] - value) * part);
export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);
export const conjugate = ([x, y, z, w]) => [-x, -y, -z, w];

export const multiply = ([ax, ay, az, aw], [bx, by, bz, bw]) => [
  aw * bx + ax * bw + ay * bz - az * by,
  aw * by - ax * bz + ay * bw + az * bx,
  aw * bz + ax * by - ay * bx + az * bw,
  aw * bw - ax * bx - ay * by - az * bz,
];

export function slerp(from, to, part) {
  const cosine = dot(from, to);
  const near = cosine < 0 ? scale(to, -1) : to;
  const angle = Math.acos(Math.min(Math.abs(cosine), 1));
  const sum =
    angle < 1e-4
      ? lerp(from, near, part)
      : add(scale(from, Math.sin((1 - part) * angle)), scale(near, Math.sin(part * angle)));
  return scale(sum, 1 / length(sum));
}

export const matrixOf = ([translation, [x, y, z, w], size]) => [
  scale([1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)], size[0]),
  scale([2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)], size[1]),
  scale([2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)], size[2]),
  translation,
];

const turn = (matrix, [x, y, z]) => [0, 1, 2].map((i) => matrix[0][i] * x + matrix[1][i] * y + matrix[2][i] * z);
export const transform = (matrix, point) => add(turn(matrix, point), matrix[3]);
export const compose = (a, b) => [turn(a, b[0]), turn(a, b[1]), turn(a, b[2]), transform(a, b[3])];

function closestPoints(a, b) {
  const [u, v, w] = [subtract(a[1], a[0]), subtract(b[1], b[0]), subtract(a[0], b[0])];
  const [uu, vv, uv, uw, vw] = [dot(u, u), dot(v, v), dot(u, v), dot(u, w), dot(v, w)];
  const part = (top, bottom) => (bottom > 1e-18 ? clamp(top / bottom, 0, 1) : 0);
  const onB = part(uv * part(uv * vw - vv * uw, uu * vv - uv * uv) + vw, vv);
  return [lerp(a[0], a[1], part(uv * onB - uw, uu)), lerp(b[0], b[1], onB)];
}

const LEAST_STEP = 1 / 1024;

/** When and where two capsules { ends, radius } first touch, while each goes from the first of its pair to the second. */
export function firstTouch(striker, target) {
  const at = ([from, to], part) => ({
    ends: [0, 1].map((end) => lerp(from.ends[end], to.ends[end], part)),
    radius: from.radius + (to.radius - from.radius) * part,
  });
  const travel = ([from, to], end) => subtract(to.ends[end], from.ends[end]);
  const growth = striker[1].radius - striker[0].radius + target[1].radius - target[0].radius;
  for (let fraction = 0; ; ) {
    const [a, b] = [at(striker, fraction), at(target, fraction)];
    const [onA, onB] = closestPoints(a.ends, b.ends);
    const [apart, reach] = [length(subtract(onA, onB)), a.radius + b.radius];
    if (apart - reach <= 1e-9) return { fraction, point: lerp(onB, onA, reach > 0 ? b.radius / reach : 0) };

    // They cannot touch while a plane parts them.
    const normal = scale(subtract(onA, onB), 1 / apart);
    let safe = Infinity;
    for (const i of [0, 1]) {
      for (const j of [0, 1]) {
        const closing = dot(subtract(travel(target, j), travel(striker, i)), normal) + growth;
        if (closing > 0) safe = Math.min(safe, (dot(subtract(a.ends[i], b.ends[j]), normal) - reach) / closing);
      }
    }
    if (fraction === 1 || fraction + safe > 1 + LEAST_STEP) return undefined;
    fraction = Math.min(1, fraction + Math.max(safe, LEAST_STEP));
  }
}
