package animc;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Reads the section {@code MODL} into parts. */
final class ModelReader {
    private static final int MAX_BYTES = 32 << 20;
    private static final int MAX_CUBES = 100_000;
    private static final int MAX_SIDE = 8_192;
    /** A face's colour is the mean over a grid of this many points each way. */
    private static final int GRID = 4;

    /** A face is its side's index, and the texel coordinates of its four corners. */
    private record Face(int side, double[] corners) {}

    /** The box is laid out as a transform of a {@link Pose}. */
    private record Cube(int node, double[] box, List<Face> faces) {}

    private record Texture(int width, int height, ByteBuffer texels) {
        int channel(double u, double v, int channel) {
            int texel = (int) Matrices.clamp(v, 0, height - 1) * width + (int) Matrices.clamp(u, 0, width - 1);
            return Byte.toUnsignedInt(texels.get(4 * texel + channel));
        }
    }

    private ModelReader() {}

    /** Gives a part for each box that has a face. */
    static List<Part> read(Wire section, Rig rig, Allowance memory) throws AnimcException {
        Wire wire = section.inflate(section.u32(), MAX_BYTES);
        List<Cube> cubes = wire.list(MAX_CUBES, "the number of cubes", () -> cube(wire, rig));
        wire.list(MAX_BYTES, "the number of deformers", () -> wire.below(rig.size(), "a deformer"));
        int width = wire.below(MAX_SIDE + 1, "the texture's width");
        int height = wire.below(MAX_SIDE + 1, "the texture's height");
        wire.end();
        int bytes = 4 * width * height;
        memory.spend(2L * bytes);
        Wire texels = section.inflate(section.remaining(), bytes);
        AnimcException.require(bytes > 0 && texels.remaining() == bytes, "the texture does not fit its size");
        Texture texture = new Texture(width, height, texels.take(bytes));

        double[] rest = new Pose(rig).world();
        List<Part> parts = new ArrayList<>();
        for (Cube cube : cubes) {
            // A box that rests mirrored is mirrored back, or it would be drawn inside out.
            cube.box()[Pose.SCALE] *= Matrices.determinant(rest, cube.node() * Matrices.SIZE) < 0 ? -1 : 1;
            if (!cube.faces().isEmpty()) {
                parts.add(Part.ofBox(cube.node(), cube.box(), meanColor(cube, texture)));
            }
        }
        return List.copyOf(parts);
    }

    private static Cube cube(Wire wire, Rig rig) throws AnimcException {
        int node = wire.below(rig.size(), "a cube's node");
        double[] box = wire.f32s(Pose.STRIDE);
        int at = Pose.ROTATION;
        Quaternions.setNormalized(box, at, box[at], box[at + 1], box[at + 2], box[at + 3]);
        Wire.requireMagnitudes(box);
        List<Face> faces = new ArrayList<>();
        for (int side = 0; side < 6; side++) {
            if (wire.bool()) {
                faces.add(new Face(side, wire.f32s(8)));
            }
        }
        // A box that stands in for a mesh is drawn like any other.
        wire.bool();
        return new Cube(node, box, faces);
    }

    /** By area and opacity. */
    private static int meanColor(Cube cube, Texture texture) {
        double[] sums = new double[3];
        double total = 0;
        for (Face face : cube.faces()) {
            int axis = face.side() / 2;
            double area = Math.abs(cube.box()[Pose.SCALE + (axis + 1) % 3] * cube.box()[Pose.SCALE + (axis + 2) % 3]);
            double[] corners = face.corners();
            for (int cell = 0; cell < GRID * GRID; cell++) {
                double u = corners[0] + (corners[4] - corners[0]) * (cell % GRID + 0.5) / GRID;
                double v = corners[1] + (corners[5] - corners[1]) * (cell / GRID + 0.5) / GRID;
                double weight = area * texture.channel(u, v, 3);
                for (int channel = 0; channel < sums.length; channel++) {
                    sums[channel] += weight * texture.channel(u, v, channel);
                }
                total += weight;
            }
        }
        int color = 0;
        for (double sum : sums) {
            color = color << 8 | (total > 0 ? (int) Math.round(sum / total) : 0xFF);
        }
        return color;
    }
}
