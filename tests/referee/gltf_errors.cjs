// Prints, as a JSON list, the errors that Khronos' validator finds in the GLB files that are its arguments.
const fs = require("node:fs");
const validator = require("gltf-validator");

(async () => {
  const errors = [];
  for (const file of process.argv.slice(2)) {
    const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)));
    for (const { severity, code, pointer, message } of issues.messages) {
      if (severity === 0) errors.push(`${file}: ${pointer}: ${code}: ${message}`);
    }
  }
  console.log(JSON.stringify(errors));
})();
