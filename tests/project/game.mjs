// A stand-in for "@minecraft/server", with as much of it as the generated scripts and the sample's use.
const intervals = [];
const entities = [];
const signal = () => {
  const listeners = [];
  return { subscribe: (listener) => listeners.push(listener), send: (event) => listeners.forEach((call) => call(event)) };
};
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

const overworld = {
  id: "minecraft:overworld",
  getEntities: ({ type, location, maxDistance }) =>
    entities.filter((it) => (!type || it.typeId === type) && (!location || apart(it.location, location) <= maxDistance)),
  getPlayers: (query) => overworld.getEntities({ ...query, type: "minecraft:player" }),
  playSound() {},
};

export const EntityDamageCause = { contact: "contact" };
export const system = {
  currentTick: 0,
  runInterval: (callback) => intervals.push(callback),
  afterEvents: { scriptEventReceive: signal() },
};
export const world = {
  getDimension: (name) => (name === "overworld" ? overworld : { getEntities: () => [] }),
  getAllPlayers: () => overworld.getPlayers({}),
  afterEvents: { entityHitEntity: signal() },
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

/** As in the game, a property that was set shows in the next tick. */
export function tick() {
  entities.forEach(({ properties, pending }) => Object.assign(properties, pending));
  intervals.forEach((callback) => callback());
  system.currentTick++;
}
