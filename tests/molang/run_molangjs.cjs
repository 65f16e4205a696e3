// Runs scripts in molangjs. Standard input: [{ script, frames: [{ position, yaw, values, properties }] }].
// For each frame it prints the script's channels as numbers, and its variables.
const fs = require("fs");

// The package cannot be loaded by name on Node 20.
const bundle = { exports: {} };
const source = fs.readFileSync(`${__dirname}/node_modules/molangjs/dist/molang.umd.js`, "utf8");
new Function("module", "exports", source)(bundle, bundle.exports);

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([key, it]) => [key, change(it)]));

function play({ script, frames }) {
  const molang = new bundle.exports();
  molang.variableHandler = (name) => {
    throw new Error(`${name} is read and has no value`);
  };
  script.initialize.forEach((statement) => molang.parse(statement));
  return frames.map(({ position, yaw, values = {}, properties = {} }) => {
    const world = {
      "query.position": (axis) => position[axis],
      "query.body_y_rotation": yaw,
      "query.property": (name) => properties[name],
      ...values,
    };
    script.pre_animation.forEach((statement) => molang.parse(statement, world));
    const bones = mapValues(script.bones, (bone) => mapValues(bone, (axes) => axes.map((it) => molang.parse(it, world))));
    return { bones, variables: { ...molang.variables } };
  });
}

console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map(play)));
