import { system, world } from "@minecraft/server";

// A player's tag outlasts a relog, which the script's own state does not. It names no entity, so any of these scripts
// can give the view back.
const WATCHING = "animc.watching";
const EASE = { easeTime: 0.05, easeType: "Linear" };
const runs = new Map();

/** Gives a player their own view back. They never moved, so that is all there is to restore. */
export function stopCamera(player) {
  endRun(player.id);
  player.camera.clear();
  player.camera.setFov();
  player.removeTag(WATCHING);
}

/** Plays a clip's camera path for a player, around an entity, which plays the clip along. */
export function playCamera(player, entity, clip) {
  const shot = SHOTS.get(clip);
  if (!shot) throw new Error(`${ENTITY} has no camera path "${clip}"; it has ${[...SHOTS.keys()].join(", ")}`);
  endRun(player.id);
  player.addTag(WATCHING);
  // In any other controller it would add to the switcher's clip. The switcher then goes on from the clip's own state.
  entity.playAnimation(shot.animation, { controller: SWITCHER, nextState: shot.state });
  const origin = entity.location;
  const facing = entity.getRotation().y;
  const [sin, cos] = [Math.sin((facing * Math.PI) / 180), Math.cos((facing * Math.PI) / 180)];
  let tick = 0;
  let lastFov = 0;
  const step = () => {
    if (tick + 1 >= shot.views.length) return stopCamera(player);
    // An ease takes a tick, so it aims at the next view, unless a cut comes first or lands now.
    const cut = shot.views[tick][6];
    const [x, y, z, yaw, pitch, fov] = shot.views[cut || shot.views[tick + 1][6] ? tick : tick + 1];
    const ease = cut ? {} : { easeOptions: EASE };
    const location = { x: origin.x + x * cos - z * sin, y: origin.y + y, z: origin.z + x * sin + z * cos };
    player.camera.setCamera("minecraft:free", { location, rotation: { x: pitch, y: yaw + facing }, ...ease });
    if (fov && fov !== lastFov) player.camera.setFov({ fov, ...ease });
    lastFov = fov;
    tick += 1;
  };
  runs.set(player.id, system.runInterval(step, 1));
  step();
}

function endRun(playerId) {
  if (runs.has(playerId)) system.clearRun(runs.get(playerId));
  runs.delete(playerId);
}

system.afterEvents.scriptEventReceive.subscribe(({ id, message, sourceEntity: player }) => {
  if (id !== `${ENTITY}_camera` || player?.typeId !== "minecraft:player") return;
  const clip = message.trim();
  if (!clip) return stopCamera(player);
  const [entity] = player.dimension.getEntities({ type: ENTITY, location: player.location, closest: 1 });
  if (!entity) return player.sendMessage(`There is no ${ENTITY} near you.`);
  if (!SHOTS.has(clip)) return player.sendMessage(`${ENTITY} has these camera paths: ${[...SHOTS.keys()].join(", ")}`);
  playCamera(player, entity, clip);
});

world.afterEvents.playerLeave.subscribe(({ playerId }) => endRun(playerId));
world.afterEvents.playerSpawn.subscribe(({ player }) => {
  if (player.hasTag(WATCHING)) stopCamera(player);
});
