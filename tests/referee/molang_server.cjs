// Evaluates Molang with molangjs for entity_player.py: node molang_server.cjs NODE_MODULES
// Each line of input is [command, argument], and is answered by one line.
const fs = require("fs");
const readline = require("readline");

// The package cannot be loaded by name on Node 20.
const bundle = { exports: {} };
const source = fs.readFileSync(`${process.argv[2]}/molangjs/dist/molang.umd.js`, "utf8");
new Function("module", "exports", source)(bundle, bundle.exports);

let molang, unset, world;

const commands = {
  // Starts an entity with no variables.
  reset() {
    [molang, unset] = [new bundle.exports(), new Set()];
    molang.variableHandler = (name, _, args) => {
      if (args) return world[`${name}(${args.join(",")})`] ?? world[name] ?? 0;
      if (!(name in world)) unset.add(name);
      return world[name];
    };
  },
  // The values of queries, such as { "query.is_baby": 1, "query.position(0)": 7 }.
  world(values) {
    world = values;
  },
  // A list of [Molang, the values that only it sees].
  run: (programs) => programs.map(([code, locals]) => molang.parse(code, locals)),
  unset: () => [...unset],
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const [command, argument] = JSON.parse(line);
  fs.writeSync(1, `${JSON.stringify(commands[command](argument) ?? null)}\n`);
});
