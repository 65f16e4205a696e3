/** A point of the model, in pixels as its geometry file has them, as a position in the world. */
function modelToWorld(entity, point, rotation = entity.getRotation()) {
  const [left, up, back] = point.map((pixels, axis) => (pixels * SCALE[axis]) / 16);
  const yaw = (rotation.y * Math.PI) / 180;
  const pitch = IS_PITCHED ? (rotation.x * Math.PI) / 180 : 0;
  const behind = back * Math.cos(pitch) - up * Math.sin(pitch);
  const { x, y, z } = entity.location;
  return {
    x: x + left * Math.cos(yaw) + behind * Math.sin(yaw),
    y: y + up * Math.cos(pitch) + back * Math.sin(pitch),
    z: z + left * Math.sin(yaw) - behind * Math.cos(yaw),
  };
}
