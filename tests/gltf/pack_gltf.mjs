// Usage: pack_gltf.mjs IN OUT [FLAG...]. Runs gltfpack, keeping names and as many bits as it can.
import fs from "node:fs";
import { pack } from "gltfpack";

const [input, output, ...flags] = process.argv.slice(2);
const precise = ["-kn", "-af", "0", "-at", "24", "-ar", "16", "-as", "24"];
await pack(["-i", input, "-o", output, ...precise, ...flags], { read: fs.readFileSync, write: fs.writeFileSync });
