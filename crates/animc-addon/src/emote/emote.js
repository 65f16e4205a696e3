// Written by animc. Other scripts may import emotes, playEmote and stopEmote.
import { CommandPermissionLevel, CustomCommandParamType, CustomCommandStatus, Player, system, world } from "@minecraft/server";

// All of animc's emotes share these controllers, so that a new one replaces any other.
const [BODY, ROOT] = ["animc.emote.body", "animc.emote.root"];
// A tag outlasts a relog and a reload, which this script's own state does not, and other packs can read it.
const TAG_PREFIX = "animc.emote.";
const TAG = TAG_PREFIX + NAME;
const CAMERA_TAG = "animc.emote_camera";
// The client ends the clip as soon as the player walks. The script follows once they are this many blocks away.
const WALKS = "q.ground_speed > 1";
const REACH = 0.1;

/** @typedef {import("@minecraft/server").Vector3} Vector3 */
/** @type {Map<string, number>} The interval of each player's emote. */
const runs = new Map();

/** The names of the emotes. The first is the default. */
export const emotes = [...EMOTES.keys()];

/**
 * Plays an emote, until it ends or the player moves. `camera: false` leaves their view alone.
 * @param {Player} player
 */
export function playEmote(player, name = emotes[0], { camera = true } = {}) {
  const emote = EMOTES.get(name);
  if (!emote) throw new Error(unknown(name));
  endRun(player.id);
  emoteTags(player).forEach((tag) => player.removeTag(tag));
  player.addTag(TAG);
  if (camera) {
    player.addTag(CAMERA_TAG);
    player.camera.setCamera("minecraft:third_person");
  } else {
    giveCameraBack(player);
  }
  const [origin, yaw, dimension, wasSneaking] = [player.location, player.getRotation().y, player.dimension, player.isSneaking];
  const stopExpression = emote.mode === "once" ? `q.all_animations_finished || (${WALKS})` : WALKS;
  const keepFacing = `${YAW} = ${yaw.toFixed(2)}; return ${WALKS};`;
  player.playAnimation(emote.animation, { controller: BODY, blendOutTime: emote.fade, stopExpression });
  player.playAnimation(FACING, { controller: ROOT, blendOutTime: emote.fade, stopExpression: keepFacing });

  // Sounds and particles play in the nearest tick.
  let tick = 0;
  const playEffects = () => {
    for (const effect of emote.effects) {
      const rounds = emote.mode === "loop" ? Math.max(0, Math.ceil((tick - 0.5 - effect.tick) / emote.ticks)) : 0;
      if (Math.round(effect.tick + rounds * emote.ticks) !== tick) continue;
      const location = placed(effect.at, origin, yaw);
      try {
        if (effect.isSound) dimension.playSound(effect.id, location);
        else dimension.spawnParticle(effect.id, location);
      } catch (error) {
        console.warn(`${NAME} cannot play ${effect.id}: ${error}`);
      }
    }
  };
  const step = () => {
    tick += 1;
    // Another script's emote has taken over, with the controllers and the camera.
    if (!player.isValid || (!player.hasTag(TAG) && emoteTags(player).length > 0)) return endRun(player.id);
    const { x, y, z } = player.location;
    const hasMoved = Math.hypot(x - origin.x, y - origin.y, z - origin.z) > REACH || player.isSneaking !== wasSneaking;
    if (hasMoved || !player.hasTag(TAG)) return stopEmote(player);
    playEffects();
    if (emote.mode === "once" && tick >= emote.ticks) stopEmote(player);
  };
  runs.set(player.id, system.runInterval(step, 1));
  playEffects();
}

/**
 * Ends a player's emote, and gives them their own view back.
 * @param {Player} player
 */
export function stopEmote(player) {
  endRun(player.id);
  emoteTags(player).forEach((tag) => player.removeTag(tag));
  giveCameraBack(player);
  for (const controller of [BODY, ROOT]) player.playAnimation(STOP, { controller, stopExpression: "1" });
}

/** @param {Player} player */
function giveCameraBack(player) {
  if (player.removeTag(CAMERA_TAG)) player.camera.clear();
}

/** @param {Player} player */
function emoteTags(player) {
  return player.getTags().filter((tag) => tag.startsWith(TAG_PREFIX));
}

/** @param {string} playerId */
function endRun(playerId) {
  const run = runs.get(playerId);
  if (run !== undefined) system.clearRun(run);
  runs.delete(playerId);
}

/**
 * A point of the figure, in the world.
 * @param {number[]} point @param {Vector3} origin @param {number} yaw
 */
function placed([x, y, z], origin, yaw) {
  const [sin, cos] = [Math.sin((yaw * Math.PI) / 180), Math.cos((yaw * Math.PI) / 180)];
  return { x: origin.x + x * cos - z * sin, y: origin.y + y, z: origin.z + x * sin + z * cos };
}

/** @param {string} name */
function unknown(name) {
  return `${NAME} has no emote ${JSON.stringify(name)}. It has: ${emotes.join(", ")}`;
}

/**
 * Does what a command asks, or gives the reason why not. A command itself may not change the world.
 * @param {unknown} player
 */
function obey(player, text = "") {
  const name = text.trim().toLowerCase() || emotes[0];
  if (!(player instanceof Player)) return "Only a player can play an emote.";
  if (name !== "stop" && !EMOTES.has(name)) return unknown(name);
  system.run(() => player.isValid && (name === "stop" ? stopEmote(player) : playEmote(player, name)));
}

/** @param {unknown} player */
function interrupt(player) {
  if (player instanceof Player && player.isValid && player.hasTag(TAG)) stopEmote(player);
}

system.beforeEvents.startup.subscribe(({ customCommandRegistry }) => {
  const command = {
    name: NAME,
    description: "Plays an emote",
    permissionLevel: CommandPermissionLevel.Any,
    cheatsRequired: false,
    optionalParameters: [{ name: "emote", type: CustomCommandParamType.String }],
  };
  try {
    customCommandRegistry.registerCommand(command, ({ sourceEntity }, text) => {
      const message = obey(sourceEntity, text);
      return message ? { status: CustomCommandStatus.Failure, message } : { status: CustomCommandStatus.Success };
    });
  } catch (error) {
    // All commands of one pack must share a namespace.
    console.warn(`There is no command /${NAME}, so use /scriptevent ${NAME}: ${error}`);
  }
});

system.afterEvents.scriptEventReceive.subscribe(({ id, message, sourceEntity }) => {
  const refusal = id === NAME && obey(sourceEntity, message);
  if (refusal && sourceEntity instanceof Player) sourceEntity.sendMessage(refusal);
});

world.afterEvents.playerLeave.subscribe(({ playerId }) => endRun(playerId));
world.afterEvents.playerSpawn.subscribe(({ player }) => interrupt(player));
world.afterEvents.playerDimensionChange.subscribe(({ player }) => interrupt(player));
world.afterEvents.entityDie.subscribe(({ deadEntity }) => interrupt(deadEntity), { entityTypes: ["minecraft:player"] });
world.afterEvents.worldLoad.subscribe(() => world.getAllPlayers().forEach(interrupt));
