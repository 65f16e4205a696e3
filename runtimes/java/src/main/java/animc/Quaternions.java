package animc;

/** Quaternions as x, y, z and w at an offset in an array. An output may be one of the inputs. */
final class Quaternions {
    static final double[] IDENTITY = {0, 0, 0, 1};

    private Quaternions() {}

    static void set(double[] out, int at, double x, double y, double z, double w) {
        out[at] = x;
        out[at + 1] = y;
        out[at + 2] = z;
        out[at + 3] = w;
    }

    static void setNormalized(double[] out, int at, double x, double y, double z, double w) {
        double shrink = 1 / Math.sqrt(x * x + y * y + z * z + w * w);
        set(out, at, x * shrink, y * shrink, z * shrink, w * shrink);
    }

    static double dot(double[] a, int i, double[] b, int j) {
        return a[i] * b[j] + a[i + 1] * b[j + 1] + a[i + 2] * b[j + 2] + a[i + 3] * b[j + 3];
    }

    static void multiply(double[] a, int i, double[] b, int j, double[] out, int at) {
        double ax = a[i], ay = a[i + 1], az = a[i + 2], aw = a[i + 3];
        double bx = b[j], by = b[j + 1], bz = b[j + 2], bw = b[j + 3];
        set(out, at,
                aw * bx + ax * bw + ay * bz - az * by,
                aw * by - ax * bz + ay * bw + az * bx,
                aw * bz + ax * by - ay * bx + az * bw,
                aw * bw - ax * bx - ay * by - az * bz);
    }

    /** Along the shorter arc, at a constant speed. */
    static void slerp(double[] a, int i, double[] b, int j, double fraction, double[] out, int at) {
        double dot = dot(a, i, b, j);
        double cosine = Math.abs(dot);
        double from;
        double to;
        if (cosine > 0.995) {
            from = nearWeight(1 - fraction, cosine - 1);
            to = nearWeight(fraction, cosine - 1);
        } else {
            double sine = Math.sqrt(1 - cosine * cosine);
            double angle = Math.atan2(sine, cosine);
            from = Math.sin((1 - fraction) * angle) / sine;
            to = Math.sin(fraction * angle) / sine;
        }
        to = dot < 0 ? -to : to;
        for (int k = 0; k < 4; k++) {
            out[at + k] = a[i + k] * from + b[j + k] * to;
        }
    }

    /** The series of sin(u a) / sin(a) in x = cos(a) - 1. It is exact to 1e-11 for close rotations, and far faster. */
    private static double nearWeight(double u, double x) {
        double square = u * u;
        return u * (1 + (square - 1) / 3 * x * (1 + (square - 4) / 10 * x * (1 + (square - 9) / 21 * x)));
    }

    /** From the three axes of a rotation matrix. */
    static void fromAxes(double[] m, double[] out, int at) {
        double trace = m[0] + m[4] + m[8];
        if (trace > 0) {
            setNormalized(out, at, m[5] - m[7], m[6] - m[2], m[1] - m[3], 1 + trace);
        } else if (m[0] >= m[4] && m[0] >= m[8]) {
            setNormalized(out, at, 1 + 2 * m[0] - trace, m[1] + m[3], m[2] + m[6], m[5] - m[7]);
        } else if (m[4] >= m[8]) {
            setNormalized(out, at, m[1] + m[3], 1 + 2 * m[4] - trace, m[5] + m[7], m[6] - m[2]);
        } else {
            setNormalized(out, at, m[2] + m[6], m[5] + m[7], 1 + 2 * m[8] - trace, m[1] - m[3]);
        }
    }
}
