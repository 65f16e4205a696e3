// Plays a client entity by the rules in Mojang's documentation, with molangjs, and shares no code with animc.
// Standard input: { entity, definitions, frames: [{ step, properties, values }] }.
// For each frame it prints the controllers' states, the animations that play with their times and weights, and the sounds.
const fs = require("fs");

// The package cannot be loaded by name on Node 20.
const bundle = { exports: {} };
const source = fs.readFileSync(`${__dirname}/node_modules/molangjs/dist/molang.umd.js`, "utf8");
new Function("module", "exports", source)(bundle, bundle.exports);
const molang = new bundle.exports();
molang.variableHandler = (name) => {
  throw new Error(`${name} is read and has no value`);
};

const { entity, definitions, frames } = JSON.parse(fs.readFileSync(0, "utf8"));
const controllers = new Map();
let world;
const run = (code, more) => molang.parse(code, { ...world, ...more });
const runAll = (script = []) => script.forEach((statement) => run(statement));

function play(entries, clocks, frame) {
  for (const entry of entries) {
    const [short, condition] = typeof entry === "string" ? [entry, 1] : Object.entries(entry)[0];
    const [id, weight] = [entity.animations[short], run(condition)];
    if (weight === 0) continue;
    if (definitions[id].states) playController(short, definitions[id], frame);
    else playAnimation(id, weight, short, clocks, frame);
  }
}

function playAnimation(id, weight, short, clocks, frame) {
  const { anim_time_update: update, animation_length: length = 0, loop, sound_effects: sounds = {} } = definitions[id];
  const before = clocks[short];
  const own = before === undefined ? 0 : before + world["query.delta_time"];
  const time = update ? run(update, { "query.anim_time": before ?? 0 }) : own;
  const laps = loop === true && length > 0 ? Math.floor(time / length) : 0;
  for (const [at, effects] of Object.entries(sounds)) {
    const isPassed = (lap) => (before ?? -1) < Number(at) + lap * length && Number(at) + lap * length <= time;
    if (isPassed(0) || (laps > 0 && isPassed(1))) {
      frame.sounds.push(...[effects].flat().map(({ effect }) => entity.sound_effects[effect]));
    }
  }
  clocks[short] = time - laps * length;
  frame.animations.push([id, clocks[short], weight]);
}

function playController(short, { initial_state: initial, states }, frame) {
  const enter = (name) => {
    runAll(states[name].on_entry);
    controllers.set(short, { name, clocks: {} });
  };
  if (!controllers.has(short)) enter(initial);
  const ways = (states[controllers.get(short).name].transitions ?? []).map((way) => Object.entries(way)[0]);
  const taken = ways.find(([, condition]) => run(condition) !== 0);
  if (taken) enter(taken[0]);
  const { name, clocks } = controllers.get(short);
  frame.states[short] = name;
  play(states[name].animations ?? [], clocks, frame);
}

const clocks = {};
const played = frames.map(({ step, properties, values }, index) => {
  const property = (name) => properties[name] ?? 0;
  world = { "query.delta_time": step, "query.property": property, "query.position": () => 0, ...values };
  if (index === 0) runAll(entity.scripts.initialize);
  runAll(entity.scripts.pre_animation);
  const frame = { states: {}, animations: [], sounds: [] };
  play(entity.scripts.animate, clocks, frame);
  return frame;
});
console.log(JSON.stringify(played));
