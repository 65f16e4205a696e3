// Preloaded into Mojang's checker, which asks the web for the newest version even with --offline. Its findings then
// depend on its own version alone.
require("node:net").Socket.prototype.connect = function refuse() {
  process.nextTick(() => this.destroy(new Error("the tests use no network")));
  return this;
};
