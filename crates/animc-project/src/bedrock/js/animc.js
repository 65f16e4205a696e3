// Written by animc. The characters of this pack for your scripts: their parameters, states, events, zones and hits.
//
// The server cannot see animated bones, so each character's layers are played here too, from the same properties.

import { system, world } from "@minecraft/server";

import { CHARACTERS } from "./animc_characters.js";
import { add, firstTouch, length, scale, subtract, transform } from "./animc_maths.js";
import { Player } from "./animc_player.js";

const TICK = 0.05;
const DIMENSIONS = ["overworld", "nether", "the_end"];
/** A move of more blocks than this in one tick is a teleport, and hits nothing on the way. */
const TELEPORT = 4;

const living = new Map();
const playerBodies = new Map();
const listeners = { hit: [], event: [] };

const toArray = ({ x, y, z }) => [x, y, z];
const toVector = ([x, y, z]) => ({ x, y, z });

/** The character that an entity is, if it is one of this pack's. */
export function characterOf(entity) {
  const data = CHARACTERS.find(({ id }) => id === entity.typeId);
  if (data && !living.has(entity.id)) living.set(entity.id, new Character(entity, data));
  return living.get(entity.id);
}

/** Every character that is loaded. */
export const characters = () => [...living.values()].filter(({ entity }) => entity.isValid);

/** Calls back with { attacker, victim, striker, zone, damage, point }, once for each blow on a character or a player. */
export const onHit = (callback) => void listeners.hit.push(callback);

/** Calls back with { character, layer, kind, payload }. For the kind "state", the payload is the state entered. */
export const onEvent = (callback) => void listeners.event.push(callback);

/** Where the zones of an entity are, and where they were a tick ago. */
class Body {
  constructor(entity) {
    this.entity = entity;
    this.zones = [];
  }

  moveTo(zones) {
    const place = toArray(this.entity.location);
    const continues = this.dimension === this.entity.dimension.id && length(subtract(place, this.place)) <= TELEPORT;
    this.zones = zones.map((zone, index) => {
      return { ...zone, path: [continues ? this.zones[index].capsule : zone.capsule, zone.capsule] };
    });
    [this.place, this.dimension] = [place, this.entity.dimension.id];
  }

  /** The target zone that a moving capsule touches first. */
  firstTouchedBy(path) {
    const targets = this.zones.filter(({ on, strikes }) => on && !strikes);
    const touches = targets.map((zone) => ({ zone, ...firstTouch(path, zone.path) })).filter(({ point }) => point);
    return touches.reduce((first, touch) => (touch.fraction < first.fraction ? touch : first), touches[0]);
  }
}

class Character {
  constructor(entity, data) {
    this.entity = entity;
    this.data = data;
    this.player = new Player(data);
    this.body = new Body(entity);
    /** For each zone, the ids of those whom its present blow has hit. */
    this.landed = data.zones.map(() => new Set());
  }

  /** Sets a parameter to a number, a boolean or a choice. One that is Molang on the client changes only here. */
  set(name, value) {
    const index = indexOf(this.data.parameters, name, "parameter");
    const { property, type, choices, min, max } = this.data.parameters[index];
    const number = typeof value === "string" ? choices.indexOf(value) : Number(value);
    if (Number.isNaN(number) || (typeof value === "string" && number < 0)) {
      throw new Error(`${value} is no value of the parameter ${name}`);
    }
    const held = Math.min(Math.max(type === "int" ? Math.round(number) : number, min), max);
    if (property) this.entity.setProperty(property, type === "bool" ? held !== 0 : held);
    else this.player.set(index, held);
  }

  /** The value of a parameter in this tick. */
  get(name) {
    const index = indexOf(this.data.parameters, name, "parameter");
    const [{ type, choices }, value] = [this.data.parameters[index], this.player.parameters[index]];
    return { float: value, int: choices[value], bool: value !== 0 }[type];
  }

  /** The name of a layer's current state. */
  state(layer) {
    const index = indexOf(this.data.layers, layer, "layer");
    return this.data.layers[index].states[this.player.state(index)].name;
  }

  /** Starts a new blow: its strikers may hit again those whom they have hit. Entering their state does so too. */
  rearm() {
    this.landed.forEach((victims) => victims.clear());
  }

  /** The first zone on a ray, such as a player's look, as { zone, damage, point }. */
  zoneAlong(origin, direction, reach = 6) {
    const [start, step] = [toArray(origin), toArray(direction)];
    const path = [start, add(start, scale(step, reach / length(step)))].map((at) => ({ ends: [at, at], radius: 0 }));
    const still = new Body(this.entity);
    still.zones = this.body.zones.map((zone) => ({ ...zone, path: [zone.capsule, zone.capsule] }));
    const touch = still.firstTouchedBy(path);
    return touch && { zone: touch.zone.name, damage: touch.zone.damage, point: toVector(touch.point) };
  }

  tick(emit) {
    const { entity, data, player } = this;
    data.parameters.forEach(({ property }, index) => property && player.set(index, Number(entity.getProperty(property))));
    player.advance(player.started ? TICK : 0, ({ layer, entered, kind = "state", payload }) => {
      data.zones.forEach(({ states }, zone) => {
        if (states.some((pair) => pair[0] === layer && pair[1] === entered)) this.landed[zone].clear();
      });
      const { name, states } = data.layers[layer];
      emit("event", { character: this, layer: name, kind, payload: payload ?? states[entered].name });
    });

    const yaw = (entity.getRotation().y * Math.PI) / 180;
    const size = entity.getComponent("minecraft:scale")?.value ?? 1;
    const [cos, sin] = [Math.cos(yaw) * size, Math.sin(yaw) * size];
    const pose = player.worldPose([[cos, 0, sin], [0, size, 0], [-sin, 0, cos], toArray(entity.location)]);
    this.body.moveTo(
      data.zones.map((zone) => ({
        ...zone,
        on: zone.states.length === 0 || zone.states.some(([layer, state]) => player.state(layer) === state),
        capsule: {
          ends: zone.ends.map((end) => transform(pose[zone.node], end)),
          radius: zone.radius * Math.max(...pose[zone.node].slice(0, 3).map(length)),
        },
      })),
    );
  }

  strike(bodies, emit) {
    this.body.zones.forEach((striker, index) => {
      if (!striker.on || !striker.strikes) return;
      const landed = this.landed[index];
      for (const body of bodies.filter((body) => body !== this.body && body.dimension === this.body.dimension)) {
        const touch = body.firstTouchedBy(striker.path);
        if (touch && !landed.has(body.entity.id)) {
          landed.add(body.entity.id);
          const [damage, point] = [striker.damage * touch.zone.damage, toVector(touch.point)];
          emit("hit", { attacker: this, victim: body.entity, striker: striker.name, zone: touch.zone.name, damage, point });
        }
        // A striker that is always on has no state to start its next blow.
        if (!touch && striker.states.length === 0) landed.delete(body.entity.id);
      }
    });
  }
}

function indexOf(list, name, kind) {
  const index = list.findIndex((item) => item.name === name);
  if (index < 0) throw new Error(`there is no ${kind} ${name}; there are ${list.map((item) => item.name).join(", ")}`);
  return index;
}

/** A player has the zones "head" and "body". */
function bodyOfPlayer(player) {
  const body = playerBodies.get(player.id) ?? new Body(player);
  const [feet, head] = [toArray(player.location), toArray(player.getHeadLocation())];
  const zone = (name, ends, radius) => ({ name, on: true, damage: 1, capsule: { ends, radius } });
  body.moveTo([zone("head", [head, head], 0.25), zone("body", [add(feet, [0, 0.3, 0]), add(head, [0, -0.55, 0])], 0.3)]);
  return body;
}

system.runInterval(() => {
  for (const [id, { entity }] of living) if (!entity.isValid) living.delete(id);
  for (const dimension of DIMENSIONS.map((name) => world.getDimension(name))) {
    for (const { id } of CHARACTERS) dimension.getEntities({ type: id }).forEach(characterOf);
  }
  const players = living.size > 0 ? world.getAllPlayers().map(bodyOfPlayer) : [];
  playerBodies.clear();
  players.forEach((body) => playerBodies.set(body.entity.id, body));

  // Listeners run last, since they may remove entities.
  const [all, news] = [characters(), []];
  const emit = (kind, details) => news.push([kind, details]);
  all.forEach((character) => character.tick(emit));
  const bodies = [...all.map(({ body }) => body), ...players];
  all.forEach((character) => character.strike(bodies, emit));
  for (const [kind, details] of news) listeners[kind].forEach((callback) => callback(details));
});
