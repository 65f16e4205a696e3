// Draws the ground, the boxes and the meshes of each pane.
const SOLID_PASSES = [PASS.shadow, PASS.solid, PASS.translucent];

class Stage {
  /** Null where the browser has no WebGL 2; the skeleton then stands in. */
  static async open(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) return null;
    const stage = new Stage(gl);
    for (const subject of [main, other, beside].filter(Boolean)) {
      const mesh = subject.mesh && (await SkinnedMesh.load(gl, subject.mesh));
      const atlas = makeTexture(gl, await loadImage(subject.texture));
      stage.figures.set(subject, { boxes: stage.uploadBoxes(subject), atlas, mesh });
    }
    return stage;
  }

  constructor(gl) {
    this.gl = gl;
    this.programs = new Map();
    this.figures = new Map();
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
    // Unit 1 always holds the pose.
    gl.activeTexture(gl.TEXTURE1);
    makeTexture(gl, null);
    gl.activeTexture(gl.TEXTURE0);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(...scale(style.sky, 1 / 255), 1);
  }

  link(sources) {
    const { gl } = this;
    const program = gl.createProgram();
    [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((kind, index) => {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, `${SHARED}\n${sources[index]}`);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) console.error(gl.getShaderInfoLog(shader));
      gl.attachShader(program, shader);
    });
    gl.linkProgram(program);
    return program;
  }

  /** Each quad is an instance. */
  uploadBoxes(subject) {
    const { gl } = this;
    const vertices = gl.createVertexArray();
    gl.bindVertexArray(vertices);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, numbers(subject.quads), gl.STATIC_DRAW);
    [1, 3, 2, 3, 2, 3, 2, 3, 2].reduce((offset, width, location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, width, gl.FLOAT, false, QUAD_LENGTH * 4, offset * 4);
      gl.vertexAttribDivisor(location, 1);
      return offset + width;
    }, 0);
    return vertices;
  }

  /** Gives the way to find the program's uniforms. */
  use(sources, camera) {
    const { gl } = this;
    if (!this.programs.has(sources)) this.programs.set(sources, this.link(sources));
    const program = this.programs.get(sources);
    const uniform = (name) => gl.getUniformLocation(program, name);
    const reach = Math.max(camera.radius * 3, camera.distance * 0.7, 2);
    gl.useProgram(program);
    for (const name of ["eye", "right", "up", "back", "focus"]) gl.uniform3fv(uniform(name), camera[name]);
    gl.uniform2fv(uniform("lens"), camera.size.map((length) => (2 * camera.focalLength) / length));
    gl.uniform2f(uniform("range"), camera.distance / 10, camera.distance + reach * 20);
    gl.uniform1f(uniform("reach"), reach);
    gl.uniform1i(uniform("pose"), 1);
    return uniform;
  }

  setPose(matrices, isPicked = () => false) {
    const { gl } = this;
    const rows = Math.ceil(matrices.length / POSE_ROW);
    const texels = new Float32Array(rows * POSE_ROW * 15);
    matrices.forEach((matrix, node) => texels.set([...matrix, isPicked(node)], node * 15));
    gl.activeTexture(gl.TEXTURE1);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB32F, POSE_ROW * 5, rows, 0, gl.RGB, gl.FLOAT, texels);
    gl.activeTexture(gl.TEXTURE0);
  }

  inPasses(passes, uniform, draw) {
    const { gl } = this;
    for (const pass of passes) {
      gl.uniform1i(uniform("pass"), pass);
      gl.depthMask(pass !== PASS.translucent && pass !== PASS.ghostEdges);
      draw();
      if (pass === PASS.shadow) gl.clear(gl.DEPTH_BUFFER_BIT);
    }
  }

  clear() {
    const { gl } = this;
    fitCanvas(gl.canvas);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  /** Draws the ground of the pane whose top left is at `corner`, and makes it the one that figures are drawn in. */
  beginPane(corner, camera) {
    const { gl } = this;
    const pixels = gl.drawingBufferWidth / gl.canvas.clientWidth;
    const [x, y, width, height] = [...corner, ...camera.size].map((length) => Math.round(length * pixels));
    gl.viewport(x, gl.drawingBufferHeight - y - height, width, height);
    gl.disable(gl.DEPTH_TEST);
    gl.bindVertexArray(null);
    this.use(GROUND, camera);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    gl.enable(gl.DEPTH_TEST);
  }

  boxes(subject, pose, camera, { passes = SOLID_PASSES, isPicked } = {}) {
    if (!subject.boxes) return;
    const { gl } = this;
    const { boxes, atlas } = this.figures.get(subject);
    this.setPose(pose, isPicked);
    gl.bindTexture(gl.TEXTURE_2D, atlas);
    gl.bindVertexArray(boxes);
    const uniform = this.use(BOXES, camera);
    gl.uniform1i(uniform("isOutlined"), subject.isOutlined);
    this.inPasses(passes, uniform, () => gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, subject.quads[1] / QUAD_LENGTH));
  }

  mesh(subject, pose, camera) {
    const { mesh } = this.figures.get(subject);
    const uniform = this.use(MESH, camera);
    this.setPose(mesh.skinningMatrices(pose));
    this.inPasses(SOLID_PASSES, uniform, () => mesh.draw(uniform));
  }
}
