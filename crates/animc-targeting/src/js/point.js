// Written by animc: sets the three properties of POINT, which the client's Molang reads. PIVOT is where the bone rests.
import { system, world } from "@minecraft/server";

/* constants */

const AXES = ["x", "y", "z"];

/** Sends a world position to every client. It arrives on the next tick. */
export function setPoint(entity, position) {
  for (const axis of AXES) entity.setProperty(`${POINT}_${axis}`, position[axis]);
}

/** Lets go of the bone: the script rests while the point is 0, 0, 0. */
export function release(entity) {
  setPoint(entity, { x: 0, y: 0, z: 0 });
}

/** Sets the point to the eyes of the nearest player, or lets go if there is none within `maxDistance` blocks. */
export function followNearestPlayer(entity, maxDistance = 16) {
  const [player] = entity.dimension.getPlayers({ location: entity.location, closest: 1, maxDistance });
  if (player) setPoint(entity, player.getHeadLocation());
  else release(entity);
}

/** Stands the bone on the ground under its rest position, or lets go if there is none within `step` blocks. */
export function followGround(entity, step = 1) {
  const rest = modelToWorld(entity, PIVOT);
  const above = { ...rest, y: entity.location.y + step };
  const hit = entity.dimension.getBlockFromRay(above, { x: 0, y: -1, z: 0 }, { maxDistance: 2 * step + 1 });
  if (!hit) return release(entity);
  // The top of a full block may be given as 0 rather than 1.
  const ground = hit.block.location.y + (hit.faceLocation.y || 1);
  setPoint(entity, { ...rest, y: ground + rest.y - entity.location.y });
}

const hasPoint = (entity) => (TYPE ? entity.typeId === TYPE : entity.getProperty(`${POINT}_x`) !== undefined);

// From a command: execute as ENTITIES run scriptevent POINT X Y Z
system.afterEvents.scriptEventReceive.subscribe(({ id, message, sourceEntity }) => {
  if (id !== POINT || !sourceEntity || !hasPoint(sourceEntity)) return;
  const [x, y, z] = message.trim().split(/[\s,]+/).map(Number);
  if ([x, y, z].every(Number.isFinite)) setPoint(sourceEntity, { x, y, z });
  else release(sourceEntity);
});

if (FEED) {
  const follow = FEED === "ground" ? followGround : followNearestPlayer;
  system.runInterval(() => {
    for (const name of ["overworld", "nether", "the_end"]) {
      const entities = world.getDimension(name).getEntities(TYPE ? { type: TYPE } : {});
      for (const entity of entities.filter(hasPoint)) follow(entity);
    }
  });
}
