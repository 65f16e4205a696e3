// A source's skinned mesh on the GPU, and the textures of meshes and boxes.
/** An image of at most so many texels a side is pixel art, and is not smoothed. */
const PIXEL_ART = 128;

/** Null for an image that is missing or damaged. */
function loadImage(url) {
  if (!url) return null;
  return new Promise((resolve) => {
    const image = Object.assign(new Image(), { onload: () => resolve(image), onerror: () => resolve(null), src: url });
  });
}

/** White without an image. It stays bound. */
function makeTexture(gl, image, isSmooth = false) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  if (image) gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
  else gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4).fill(255));
  if (isSmooth) gl.generateMipmap(gl.TEXTURE_2D);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, isSmooth ? gl.LINEAR_MIPMAP_LINEAR : gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, isSmooth ? gl.LINEAR : gl.NEAREST);
  return texture;
}

class SkinnedMesh {
  static async load(gl, mesh) {
    const textures = new Map([["null", makeTexture(gl, null)]]);
    for (const [index, url] of Object.entries(mesh.images)) {
      const image = await loadImage(url);
      textures.set(index, makeTexture(gl, image, image !== null && Math.max(image.width, image.height) > PIXEL_ART));
    }
    return new SkinnedMesh(gl, mesh, textures);
  }

  constructor(gl, { joints, parts }, textures) {
    this.gl = gl;
    this.joints = joints;
    this.parts = parts.map((part) => ({ ...part, vertices: this.upload(part), texture: textures.get(String(part.material.image)) }));
  }

  upload({ positions, uvs, colours, joints, weights, indices }) {
    const { gl } = this;
    const vertices = gl.createVertexArray();
    gl.bindVertexArray(vertices);
    const attributes = [
      [positions, 3, gl.FLOAT, false],
      [uvs, 2, gl.FLOAT, false],
      [colours, 4, gl.UNSIGNED_SHORT, true],
      [joints, 4, gl.UNSIGNED_SHORT, false],
      [weights, 4, gl.UNSIGNED_SHORT, true],
    ];
    attributes.forEach(([range, width, type, isFraction], location) => {
      if (!range[1]) return;
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, numbers(range), gl.STATIC_DRAW);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, width, type, isFraction, 0, 0);
    });
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, numbers(indices), gl.STATIC_DRAW);
    return vertices;
  }

  /** From the mesh's space into the world, for each joint. */
  skinningMatrices(pose) {
    return this.joints.map(({ node, matrix }) => multiply(pose[node], [...numbers(matrix)]));
  }

  /** `uniform` finds a uniform of the program that is in use. */
  draw(uniform) {
    const { gl } = this;
    for (const { vertices, texture, material, firstJoint, ownJoint, indices } of this.parts) {
      gl.bindVertexArray(vertices);
      // What counts for a part that lacks the attribute: white, and rigid on its own node.
      gl.vertexAttrib4f(2, 1, 1, 1, 1);
      gl.vertexAttrib4f(3, ownJoint, 0, 0, 0);
      gl.vertexAttrib4f(4, 1, 0, 0, 0);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl[material.wrap[0]]);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl[material.wrap[1]]);
      gl.uniform1i(uniform("firstJoint"), firstJoint);
      gl.uniform4fv(uniform("baseColour"), material.colour);
      gl.uniform1f(uniform("cutoff"), material.cutoff ?? -1);
      gl.drawElements(gl.TRIANGLES, indices[1], gl.UNSIGNED_INT, 0);
    }
  }
}
