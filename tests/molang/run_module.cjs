// Runs a script-API module against a stand-in for the game, then the code on standard input, whose value it prints.
const fs = require("fs");

const game = `
  const listeners = [], ticks = [];
  const dimension = {
    players: [], hit: undefined, rays: [],
    getPlayers() { return this.players; },
    getBlockFromRay(from, direction) { this.rays.push([from, direction]); return this.hit; },
    getEntities: ({ type }) => (type === entity.typeId ? [entity] : []),
  };
  const entity = {
    typeId: "demo:figure", dimension, location: { x: 7, y: 64, z: 6 }, rotation: { x: 0, y: 90 }, properties: {},
    getRotation() { return this.rotation; },
    setProperty(name, value) { this.properties[name] = value; },
  };
  const world = { getDimension: (name) => (name === "overworld" ? dimension : { getEntities: () => [] }) };
  const system = {
    runInterval: (tick) => ticks.push(tick),
    afterEvents: { scriptEventReceive: { subscribe: (listener) => listeners.push(listener) } },
  };
`;
const body = fs.readFileSync(process.argv[2], "utf8").replace(/^import .*$/m, "").replace(/^export /gm, "");
console.log(JSON.stringify(new Function(game + body + fs.readFileSync(0, "utf8"))()));
