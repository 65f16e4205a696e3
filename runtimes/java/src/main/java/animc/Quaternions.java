package animc;

import java.util.stream.IntStream;

/** Quaternions as x, y, z and w at an offset in an array. An output may be one of the inputs. */
final class Quaternions {
    static final double[] IDENTITY = {0, 0, 0, 1};
    /** Where the series of {@link #slerp} ends. Each term is less than half the last. */
    private static final double EXACT = 1e-12;
    private static final double[] SERIES = IntStream.range(0, 42).mapToDouble(k -> 1.0 / (k * (2 * k + 1))).toArray();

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

    /**
     * Along the shorter arc, at a constant speed. The weights sin(u a) / sin(a) are summed as series in cos(a) - 1,
     * of which close rotations need two or three terms. Java's trigonometry takes several times as long.
     */
    static void slerp(double[] a, int i, double[] b, int j, double fraction, double[] out, int at) {
        double dot = dot(a, i, b, j);
        double x = Math.abs(dot) - 1;
        double rest = 1 - fraction;
        double from = rest;
        double to = fraction;
        double fromTerm = from;
        double toTerm = to;
        for (int k = 1; k < SERIES.length && Math.abs(fromTerm + toTerm) * -x > EXACT; k++) {
            fromTerm *= (rest * rest - k * k) * SERIES[k] * x;
            toTerm *= (fraction * fraction - k * k) * SERIES[k] * x;
            from += fromTerm;
            to += toTerm;
        }
        to = dot < 0 ? -to : to;
        for (int k = 0; k < 4; k++) {
            out[at + k] = a[i + k] * from + b[j + k] * to;
        }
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
