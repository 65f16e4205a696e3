// The WebGL 2 programs: the ground, the boxes and a skinned mesh. Each is a vertex and a fragment shader.
const glsl = (values) => `vec${values.length}(${values.map((value) => value.toFixed(4))})`;
const glslColour = (colour) => glsl(scale(colour, 1 / 255));
/** Nodes in one row of the texture that holds a pose. Each takes 5 texels: its matrix, and whether it is picked. */
const POSE_ROW = 256;
const PASS = { solid: 0, translucent: 1, shadow: 2, ghostFill: 3, ghostEdges: 4 };

const SHARED = `#version 300 es
precision highp float;
precision highp int;
uniform vec3 eye, right, up, back, focus;
uniform vec2 lens, range;
uniform float reach;
uniform int pass;
// \`yield\` moves a surface back by that share of its distance, to settle which of two in one place shows.
vec4 project(vec3 world, float yield) {
  vec3 seen = (world - eye) * mat3(right, up, back) * (1.0 + yield);
  return vec4(seen.xy * lens, (-seen.z * (range.y + range.x) - 2.0 * range.x * range.y) / (range.y - range.x), -seen.z);
}`;

const GROUND = [
  `out vec2 place;
void main() {
  place = focus.xz + (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * reach;
  gl_Position = project(vec3(place.x, 0.0, place.y), 0.0);
}`,
  `in vec2 place;
out vec4 colour;
float lines(vec2 at, float crowded) {
  vec2 pixel = fwidth(at), cover = clamp(1.1 - abs(at - round(at)) / pixel, 0.0, 1.0);
  return max(cover.x, cover.y) * max(1.0 - max(pixel.x, pixel.y) * crowded, 0.0);
}
void main() {
  vec2 axes = clamp(1.4 - abs(place) / fwidth(place), 0.0, 1.0) * 0.7;
  vec3 ground = mix(${glslColour(style.ground)}, ${glslColour(style.grid)}, max(lines(place, 6.0), 0.4 * lines(place * 16.0, 9.0)));
  ground = mix(mix(ground, ${glslColour(style.axes[0])}, axes.y), ${glslColour(style.axes[2])}, axes.x);
  colour = vec4(ground, max(1.0 - pow(distance(place, focus.xz) / reach, 2.0), 0.0));
}`,
];

const BOXES = [
  `layout(location = 0) in float node;
${[0, 1, 2, 3].map((at) => `layout(location = ${1 + 2 * at}) in vec3 corner${at}; layout(location = ${2 + 2 * at}) in vec2 uv${at};`).join("\n")}
uniform highp sampler2D pose;
out vec2 uv, across;
flat out vec4 uvBounds;
flat out float light, highlight;
vec3 column(int index) { return texelFetch(pose, ivec2(int(node) % ${POSE_ROW} * 5 + index, int(node) / ${POSE_ROW}), 0).xyz; }
void main() {
  int corner = int[](0, 1, 3, 2)[gl_VertexID];
  mat3 axes = mat3(column(0), column(1), column(2));
  vec3 world = axes * vec3[](corner0, corner1, corner2, corner3)[corner] + column(3);
  vec3 normal = cross(axes * (corner1 - corner0), axes * (corner2 - corner1));
  float facing = dot(normal, eye - axes * corner0 - column(3));
  normal *= sign(facing) / max(length(normal), 1e-30);
  vec4 lights = ${glsl(style.light)};
  light = dot(normal * normal, normal.y < 0.0 ? lights.xwz : lights.xyz);
  highlight = column(4).x;
  uv = vec2[](uv0, uv1, uv2, uv3)[corner];
  uvBounds = vec4(min(uv0, uv2) + 1e-3, max(uv0, uv2) - 1e-3);
  across = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  if (pass == ${PASS.shadow}) world = vec3(world.xz + ${glsl(style.slant)} * max(world.y, 0.0), 0.0).xzy;
  // Of faces in one place, one that is seen from the front wins, and then the first.
  float yield = (facing * determinant(axes) < 0.0 ? 4e-4 : 0.0) + 4e-6 * float(gl_InstanceID / 6 % 64);
  gl_Position = project(world, pass == ${PASS.ghostFill} ? 1e-3 : pass == ${PASS.ghostEdges} ? -1e-3 : yield);
  // All of a shadow lies at one depth, so that no pixel is darkened twice.
  if (pass == ${PASS.shadow}) gl_Position.z = 0.0;
}`,
  `uniform sampler2D atlas;
uniform bool isOutlined;
in vec2 uv, across;
flat in vec4 uvBounds;
flat in float light, highlight;
out vec4 colour;
void main() {
  vec2 inside = min(across, 1.0 - across) / fwidth(across);
  float edge = clamp(1.7 - min(inside.x, inside.y), 0.0, 1.0);
  if (pass >= ${PASS.ghostFill}) {
    colour = vec4(${glslColour(style.other)}, pass == ${PASS.ghostFill} ? 0.2 : isOutlined ? edge : edge * ${style.denseEdge});
    return;
  }
  vec4 texel = texture(atlas, clamp(uv, uvBounds.xy, max(uvBounds.xy, uvBounds.zw)) / vec2(textureSize(atlas, 0)));
  if (pass == ${PASS.shadow} ? texel.a < 0.5 : (texel.a < 0.98) != (pass == ${PASS.translucent})) discard;
  float pale = float(isOutlined) * step(${(style.pale / 255).toFixed(4)}, min(texel.r, min(texel.g, texel.b)));
  vec3 lit = mix(texel.rgb * light, ${glslColour(style.ink)}, pale * clamp(1.2 - min(inside.x, inside.y), 0.0, ${style.paleEdge}));
  colour = vec4(mix(lit, ${glslColour(style.accent)}, highlight * (0.4 + 0.6 * edge)), texel.a);
  if (pass == ${PASS.shadow}) colour = vec4(${glslColour(style.ink)}, ${style.shadow});
}`,
];

const MESH = [
  `layout(location = 0) in vec3 position;
layout(location = 1) in vec2 texel;
layout(location = 2) in vec4 vertexColour;
layout(location = 3) in vec4 joints;
layout(location = 4) in vec4 weights;
uniform highp sampler2D pose;
uniform int firstJoint;
out vec2 uv;
out vec3 world;
out vec4 tint;
vec3 column(int joint, int index) { return texelFetch(pose, ivec2(joint % ${POSE_ROW} * 5 + index, joint / ${POSE_ROW}), 0).xyz; }
void main() {
  world = vec3(0.0);
  for (int slot = 0; slot < 4; slot++) {
    int joint = firstJoint + int(joints[slot]);
    world += weights[slot] * (mat3(column(joint, 0), column(joint, 1), column(joint, 2)) * position + column(joint, 3));
  }
  world /= dot(weights, vec4(1.0));
  uv = texel;
  tint = vertexColour;
  if (pass == ${PASS.shadow}) world = vec3(world.xz + ${glsl(style.slant)} * max(world.y, 0.0), 0.0).xzy;
  gl_Position = project(world, 0.0);
  if (pass == ${PASS.shadow}) gl_Position.z = 0.0;
}`,
  `uniform sampler2D atlas;
uniform vec4 baseColour;
// Below 0 where alpha blends.
uniform float cutoff;
in vec2 uv;
in vec3 world;
in vec4 tint;
out vec4 colour;
void main() {
  vec3 normal = normalize(cross(dFdx(world), dFdy(world)));
  vec4 lights = ${glsl(style.light)}, linear = baseColour * tint;
  vec4 texel = texture(atlas, uv) * vec4(pow(linear.rgb, vec3(1.0 / 2.2)), linear.a);
  if (cutoff >= 0.0) texel.a = step(cutoff, texel.a);
  if (pass == ${PASS.shadow} ? texel.a < 0.5 : (texel.a < 0.98) != (pass == ${PASS.translucent})) discard;
  colour = vec4(texel.rgb * dot(normal * normal, normal.y < 0.0 ? lights.xwz : lights.xyz), texel.a);
  if (pass == ${PASS.shadow}) colour = vec4(${glslColour(style.ink)}, ${style.shadow});
}`,
];
