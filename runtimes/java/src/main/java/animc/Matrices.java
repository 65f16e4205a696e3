package animc;

/** Affine matrices at an offset in an array: the X, Y and Z axes and then the origin, three numbers each. */
final class Matrices {
    static final int SIZE = 12;
    static final int ORIGIN = 9;

    private Matrices() {}

    /** The three axes of a unit quaternion. */
    static void setRotation(double[] q, int i, double[] out, int at) {
        double x = q[i], y = q[i + 1], z = q[i + 2], w = q[i + 3];
        out[at] = 1 - 2 * (y * y + z * z);
        out[at + 1] = 2 * (x * y + z * w);
        out[at + 2] = 2 * (x * z - y * w);
        out[at + 3] = 2 * (x * y - z * w);
        out[at + 4] = 1 - 2 * (x * x + z * z);
        out[at + 5] = 2 * (y * z + x * w);
        out[at + 6] = 2 * (x * z + y * w);
        out[at + 7] = 2 * (y * z - x * w);
        out[at + 8] = 1 - 2 * (x * x + y * y);
    }

    /** From a translation, a rotation and a scale, laid out as in {@link Pose}. */
    static void compose(double[] local, int i, double[] out, int at) {
        setRotation(local, i + Pose.ROTATION, out, at);
        for (int axis = 0; axis < 3; axis++) {
            scale(out, at + 3 * axis, local[i + Pose.SCALE + axis]);
            out[at + ORIGIN + axis] = local[i + axis];
        }
    }

    /** The output may be {@code b}, but not {@code a}. */
    static void multiply(double[] a, int i, double[] b, int j, double[] out, int at) {
        for (int column = 0; column < ORIGIN; column += 3) {
            apply(a, i, b, j + column, 0, out, at + column);
        }
        apply(a, i, b, j + ORIGIN, 1, out, at + ORIGIN);
    }

    /** Transforms a point if {@code w} is 1, and a direction if it is 0. The output may be the input. */
    static void apply(double[] m, int i, double[] v, int j, double w, double[] out, int at) {
        double x = v[j], y = v[j + 1], z = v[j + 2];
        out[at] = m[i] * x + m[i + 3] * y + m[i + 6] * z + m[i + 9] * w;
        out[at + 1] = m[i + 1] * x + m[i + 4] * y + m[i + 7] * z + m[i + 10] * w;
        out[at + 2] = m[i + 2] * x + m[i + 5] * y + m[i + 8] * z + m[i + 11] * w;
    }

    static double dot(double[] a, int i, double[] b, int j) {
        return a[i] * b[j] + a[i + 1] * b[j + 1] + a[i + 2] * b[j + 2];
    }

    static void scale(double[] v, int at, double factor) {
        v[at] *= factor;
        v[at + 1] *= factor;
        v[at + 2] *= factor;
    }

    static double longestAxis(double[] m, int at) {
        return Math.sqrt(Math.max(dot(m, at, m, at), Math.max(dot(m, at + 3, m, at + 3), dot(m, at + 6, m, at + 6))));
    }

    static double determinant(double[] m, int at) {
        return m[at] * (m[at + 4] * m[at + 8] - m[at + 5] * m[at + 7])
                + m[at + 1] * (m[at + 5] * m[at + 6] - m[at + 3] * m[at + 8])
                + m[at + 2] * (m[at + 3] * m[at + 7] - m[at + 4] * m[at + 6]);
    }

    static double clamp(double value, double low, double high) {
        return Math.max(low, Math.min(value, high));
    }
}
