// How the boxers fight. animc.js, which the build writes beside this file, plays their layers and finds the hits.
import { EntityDamageCause, system, world } from "@minecraft/server";

import { characterOf, characters, onEvent, onHit } from "./animc.js";

const REACH = 1.5;
/** From this much damage he reels, and from this much he goes down. */
const [REELS, FALLS] = [6, 10];
const TICKS_DOWN = 60;
/** A player's punch, before the zone multiplies it. */
const PLAYER_DAMAGE = 3;
/** The hips stay with the legs, so he makes up for their turn: degrees to his right. */
const TURNS = { jab: 15, uppercut: -30 };
const MOVES = [
  ["arms", "jab"],
  ["arms", "jab"],
  ["arms", "hook"],
  ["arms", "uppercut"],
  ["arms", "block"],
  ["body", "dodge"],
];

/** For each boxer, the damage not yet shaken off, the tick until which he stays down, and whether his fist counts. */
const conditions = new WeakMap();

function conditionOf(boxer) {
  if (!conditions.has(boxer)) conditions.set(boxer, { daze: 0, downUntil: 0, strikes: false });
  return conditions.get(boxer);
}

function nearestRival(boxer) {
  const { location, dimension } = boxer.entity;
  const near = dimension.getEntities({ location, maxDistance: REACH });
  return near.find((other) => other.id !== boxer.entity.id && (other.typeId === "minecraft:player" || characterOf(other)));
}

function think(boxer) {
  const { entity } = boxer;
  const [velocity, condition] = [entity.getVelocity(), conditionOf(boxer)];
  // The client reads its own speed from Molang. This keeps the server's zones in step with it.
  boxer.set("speed", Math.hypot(velocity.x, velocity.z) * 20);
  condition.daze *= 0.97;
  if (boxer.get("body") === "down" && system.currentTick >= condition.downUntil) boxer.set("body", "stand");

  const isFree = boxer.state("base") === "move" && boxer.state("upper") === "ready" && boxer.get("body") === "stand";
  const rival = nearestRival(boxer);
  if (!rival || boxer.state("base") !== "move") return;
  const [dx, dz] = [rival.location.x - entity.location.x, rival.location.z - entity.location.z];
  entity.setRotation({ x: 0, y: (Math.atan2(-dx, dz) * 180) / Math.PI + (TURNS[boxer.state("upper")] ?? 0) });
  if (isFree && Math.random() < 0.1) boxer.set(...MOVES[Math.floor(Math.random() * MOVES.length)]);
}

function hurt(victim, damage, point) {
  const boxer = characterOf(victim);
  if (boxer && ["down", "get_up"].includes(boxer.state("base"))) return;
  victim.dimension.playSound(damage < 1 ? "item.shield.block" : "game.player.attack.strong", point);
  if (boxer) {
    const condition = conditionOf(boxer);
    condition.daze += damage;
    boxer.set("hurt", true);
    if (condition.daze >= FALLS) {
      Object.assign(condition, { daze: 0, downUntil: system.currentTick + TICKS_DOWN });
      boxer.set("body", "down");
      victim.addEffect("slowness", TICKS_DOWN + 20, { amplifier: 10, showParticles: false });
    } else if (damage >= REELS) {
      boxer.set("body", "hit");
    }
  }
  victim.applyDamage(damage, { cause: EntityDamageCause.contact });
}

system.runInterval(() => characters().forEach(think));

// An order has been carried out once its state is entered, so it is taken back then.
onEvent(({ character, layer, kind, payload }) => {
  if (kind !== "state") return;
  if (layer === "upper" && payload !== "ready") character.set("arms", "guard");
  if (layer === "flinch" && payload === "flinch") character.set("hurt", false);
  if (layer === "base" && payload !== "down" && character.get("body") === payload) character.set("body", "stand");
});

// A fist counts only between its clip's markers, so a guard that rests on the rival does no harm.
onEvent(({ character, layer, kind, payload }) => {
  if (layer !== "upper" || (kind !== "state" && !payload.startsWith("strike_"))) return;
  conditionOf(character).strikes = payload === "strike_on";
  character.rearm();
});

onHit(({ attacker, victim, damage, point }) => {
  if (victim.isValid && conditionOf(attacker).strikes) hurt(victim, damage, point);
});

// The game's own damage is switched off in animc.toml. What counts is the zone that the player looks at.
world.afterEvents.entityHitEntity.subscribe(({ damagingEntity, hitEntity }) => {
  const boxer = damagingEntity.typeId === "minecraft:player" && hitEntity.isValid && characterOf(hitEntity);
  const found = boxer && boxer.zoneAlong(damagingEntity.getHeadLocation(), damagingEntity.getViewDirection());
  if (found) hurt(hitEntity, PLAYER_DAMAGE * found.damage, found.point);
});
