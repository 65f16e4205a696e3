// A stand-in for "@minecraft/server", with as much of it as the generated scripts and the sample's use.
const intervals = new Map();
let lastRun = 0;
const entities = [];
const signal = () => {
  const listeners = [];
  return { subscribe: (listener) => listeners.push(listener), send: (event) => listeners.forEach((call) => call(event)) };
};
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

/** What scripts did that a player would notice: `{ tick, call, args }`, and `player` for a call on one. */
export const calls = [];
// A command's own callback may not change the world.
let isReadOnly = false;
const record = (call, player) => (...args) => {
  if (isReadOnly) throw new Error(`${call} is not allowed in read-only mode`);
  if (player && !player.isValid) throw new Error(`${call} on a player who has left`);
  calls.push({ tick: system.currentTick, player: player?.id, call, args });
};

const overworld = {
  id: "minecraft:overworld",
  getEntities: ({ type, location, maxDistance }) =>
    entities.filter((it) => (!type || it.typeId === type) && (!location || apart(it.location, location) <= maxDistance)),
  getPlayers: (query) => overworld.getEntities({ ...query, type: "minecraft:player" }),
  playSound: record("playSound"),
  spawnParticle: record("spawnParticle"),
};

export const EntityDamageCause = { contact: "contact" };
export const CommandPermissionLevel = { Any: 0 };
export const CustomCommandParamType = { String: "String" };
export const CustomCommandStatus = { Success: 0, Failure: 1 };
export const system = {
  currentTick: 0,
  runInterval: (callback) => (intervals.set(++lastRun, callback), lastRun),
  clearRun: (run) => intervals.delete(run),
  run(callback) {
    const run = system.runInterval(() => (system.clearRun(run), callback()));
  },
  beforeEvents: { startup: signal() },
  afterEvents: { scriptEventReceive: signal() },
};
export const world = {
  getDimension: (name) => (name === "overworld" ? overworld : { getEntities: () => [] }),
  getAllPlayers: () => overworld.getPlayers({}),
  afterEvents: Object.fromEntries(
    ["entityHitEntity", "entityDie", "playerDimensionChange", "playerLeave", "playerSpawn", "worldLoad"].map((name) => [name, signal()]),
  ),
};

/** `declared` holds the properties as a behavior file has them. */
export function spawn(typeId, [x, y, z], yaw, declared = {}) {
  const properties = Object.fromEntries(Object.entries(declared).map(([name, own]) => [name, own.default]));
  const entity = {
    id: String(entities.length), typeId, isValid: true, dimension: overworld, location: { x, y, z }, yaw,
    properties, pending: {}, damage: [], look: { x: 0, y: 0, z: 1 },
    getProperty: (name) => properties[name],
    setProperty(name, value) {
      const { type, range: [least, most] = [0, 1] } = declared[name];
      const fits = typeof value === (type === "bool" ? "boolean" : "number") && least <= value && value <= most;
      if (!fits) throw new Error(`${name} cannot be ${value}`);
      entity.pending[name] = value;
    },
    getRotation: () => ({ x: 0, y: entity.yaw }),
    setRotation: (rotation) => (entity.yaw = rotation.y),
    getHeadLocation: () => ({ x, y: y + 1.62, z }),
    getViewDirection: () => entity.look,
    getVelocity: () => ({ x: 0, y: 0, z: 0 }),
    getComponent() {},
    addEffect() {},
    applyDamage: (amount) => entity.damage.push(amount),
  };
  entities.push(entity);
  return entity;
}

export class Player {}

/** A player comes into the world, with the tags that they had when they left it. */
export function join(at, yaw, savedTags = []) {
  const player = Object.setPrototypeOf(spawn("minecraft:player", at, yaw), Player.prototype);
  const tags = new Set(savedTags);
  Object.assign(player, {
    isSneaking: false,
    camera: { setCamera: record("setCamera", player), clear: record("clearCamera", player) },
    playAnimation: record("playAnimation", player),
    sendMessage: record("sendMessage", player),
    getTags: () => [...tags],
    hasTag: (tag) => tags.has(tag),
    addTag: (tag) => !tags.has(tag) && Boolean(tags.add(tag)),
    removeTag: (tag) => tags.delete(tag),
  });
  return player;
}

const commands = new Map();

/** Starts the game. As there, all commands of a pack must have one namespace. */
export function start() {
  const registerCommand = ({ name }, callback) => {
    if ([...commands.keys()].some((known) => known.split(":")[0] !== name.split(":")[0])) throw new Error("NamespaceMismatch");
    commands.set(name, callback);
  };
  system.beforeEvents.startup.send({ customCommandRegistry: { registerCommand } });
  world.afterEvents.worldLoad.send({});
}

/** Runs a custom command, and gives its result. */
export function command(sourceEntity, name, ...args) {
  isReadOnly = true;
  const result = commands.get(name)({ sourceEntity }, ...args);
  isReadOnly = false;
  return result;
}

/** How many callbacks wait for a tick. */
export const pendingRuns = () => intervals.size;

/** As in the game, a property that was set shows in the next tick. */
export function tick() {
  entities.forEach(({ properties, pending }) => Object.assign(properties, pending));
  for (const [run, callback] of [...intervals]) if (intervals.has(run)) callback();
  system.currentTick++;
}
