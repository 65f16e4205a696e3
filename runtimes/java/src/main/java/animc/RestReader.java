package animc;

/** Reads the section {@code REST}. */
final class RestReader {
    private static final int PRECISION = 24;
    private static final int MAX_EXPONENT = 128;
    private static final int ONE = 1 << (PRECISION - 1);
    /** By kind. A vector is an exponent, or the component that a rotation leaves out, and then three parts. */
    private static final int[][] IDENTITIES = {{0, 0, 0, 0}, {3, 0, 0, 0}, {1, ONE, ONE, ONE}};
    private static final int[] OFFSETS = {0, Pose.ROTATION, Pose.SCALE};

    private RestReader() {}

    /** Gives the transforms of all nodes, laid out as in a {@link Pose}. */
    static double[] read(Wire section, int nodes) throws AnimcException {
        RangeDecoder coder = new RangeDecoder(section.take(section.remaining()));
        int[][][] vectors = new int[IDENTITIES.length][nodes][];
        double[] local = new double[nodes * Pose.STRIDE];
        for (int node = 0; node < nodes; node++) {
            for (int kind = 0; kind < IDENTITIES.length; kind++) {
                int at = node * Pose.STRIDE + OFFSETS[kind];
                int inFull = node + 2;
                int most = kind == Slot.ROTATION ? inFull - 1 : inFull;
                int choice = coder.atMost(Contexts.REST_MODEL.row(kind), most, "the model of a rest vector");
                int[] model = choice <= 1 || choice == inFull ? IDENTITIES[kind] : vectors[kind][node + 1 - choice];
                vectors[kind][node] = choice == 0 || choice == inFull ? model : vector(coder, kind, model);
                if (choice == inFull) {
                    for (int axis = 0; axis < 3; axis++) {
                        local[at + axis] = Double.longBitsToDouble(coder.bits(Long.SIZE));
                    }
                } else if (kind == Slot.ROTATION) {
                    setRotation(vectors[kind][node], local, at);
                } else {
                    setScaled(vectors[kind][node], local, at);
                }
            }
        }
        Wire.requireMagnitudes(local);
        return local;
    }

    private static int[] vector(RangeDecoder coder, int kind, int[] model) throws AnimcException {
        long exponent = model[0] + coder.signed(Contexts.REST_SCALE);
        boolean fits = kind == Slot.ROTATION ? exponent >= 0 && exponent <= 3 : Math.abs(exponent) <= MAX_EXPONENT;
        int[] vector = {(int) exponent, 0, 0, 0};
        for (int index = 1; index < vector.length; index++) {
            long part;
            if (model[index] == 0) {
                part = coder.signed(Contexts.REST_FRESH);
            } else {
                long size = Math.abs(model[index]) + coder.signed(Contexts.REST_CHANGE);
                boolean flipped = coder.bit(Contexts.REST_SIGN, model[index] == ONE ? 1 : 0);
                part = flipped != model[index] < 0 ? -size : size;
            }
            fits &= Math.abs(part) <= 1 << PRECISION;
            vector[index] = (int) part;
        }
        AnimcException.require(fits, "the rest pose is out of range");
        return vector;
    }

    private static void setScaled(int[] vector, double[] out, int at) {
        for (int axis = 0; axis < 3; axis++) {
            out[at + axis] = Math.scalb((double) vector[1 + axis], vector[0] - PRECISION);
        }
    }

    private static void setRotation(int[] vector, double[] out, int at) {
        double[] q = new double[4];
        for (int part = 0; part < 3; part++) {
            q[part < vector[0] ? part : part + 1] = Math.scalb((double) vector[1 + part], -PRECISION);
        }
        q[vector[0]] = Math.sqrt(Math.max(0, 1 - Quaternions.dot(q, 0, q, 0)));
        Quaternions.setNormalized(out, at, q[0], q[1], q[2], q[3]);
    }
}
