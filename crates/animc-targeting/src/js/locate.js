// Written by animc: where NAME is while its clip plays. Each row of PATH is seconds, then x, y and z in the model.
/* constants */

/**
 * The world position of NAME on `entity`, `seconds` after the clip started.
 * Pass `rotation` ({ x: pitch, y: yaw }) where the body does not face the way that the entity does.
 */
export function locate(entity, seconds = DEFAULT_SECONDS, rotation = undefined) {
  const time = Math.max(PERIOD ? seconds % PERIOD : seconds, 0);
  const next = PATH.findIndex((row) => row[0] > time);
  const [from, to] = next < 0 ? [PATH[PATH.length - 1], PATH[PATH.length - 1]] : [PATH[next - 1], PATH[next]];
  const along = next < 0 ? 0 : (time - from[0]) / (to[0] - from[0]);
  const point = [1, 2, 3].map((axis) => from[axis] + (to[axis] - from[axis]) * along);
  return modelToWorld(entity, point, rotation);
}
