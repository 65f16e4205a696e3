// Runs a generated camera script against a stand-in for @minecraft/server, and prints what a player saw.
// usage: node bedrock_camera.mjs SCRIPT '{"position": [x, y, z], "yaw": degrees}'
import fs from "node:fs";

const [script, place] = process.argv.slice(2);
const { position: [x, y, z], yaw } = JSON.parse(place);
const seen = { views: [], animations: [], fieldsOfView: [] };
const handlers = {};
const signal = (name) => ({ subscribe: (handler) => (handlers[name] = handler) });
const intervals = new Map();
let runs = 0;
globalThis.api = {
  system: {
    runInterval: (callback) => (intervals.set(++runs, callback), runs),
    clearRun: (run) => intervals.delete(run),
    afterEvents: { scriptEventReceive: signal("scriptEvent") },
  },
  world: { afterEvents: { playerLeave: signal("leave"), playerSpawn: signal("spawn") } },
};

const entity = { location: { x, y, z }, getRotation: () => ({ x: 0, y: yaw }), playAnimation: (...all) => seen.animations.push(all) };
const tags = new Set();
let view = null;
const player = {
  id: "1",
  typeId: "minecraft:player",
  dimension: { getEntities: ({ type }) => (type === "demo:set" ? [entity] : []) },
  camera: {
    setCamera: (preset, options) => (view = options),
    setFov: (options) => options && seen.fieldsOfView.push(options.fov),
    clear: () => (view = null),
  },
  addTag: (tag) => tags.add(tag),
  hasTag: (tag) => tags.has(tag),
  removeTag: (tag) => tags.delete(tag),
};

const text = fs.readFileSync(script, "utf8").replace(/^import (\{.*\}) from "@minecraft\/server";/m, "const $1 = api;");
await import(`data:text/javascript,${encodeURIComponent(text)}`);
const start = () => handlers.scriptEvent({ id: "demo:set_camera", message: "scene", sourceEntity: player });
const isFree = () => !view && !tags.size && !intervals.size;

start();
while (view && seen.views.length < 1000) {
  seen.views.push(view);
  intervals.forEach((callback) => callback());
}
seen.freeAtTheEnd = isFree();

start();
handlers.leave({ playerId: player.id });
handlers.spawn({ player, initialSpawn: true });
seen.freeAfterRelog = isFree();
console.log(JSON.stringify(seen));
