package animc;

import java.util.Arrays;

/** Predicts the values at a frame from those at its four neighbours: by a cubic through them, or by a straight line. */
final class Predictor {
    /** An outer neighbour is used if it is farther from the inner one than this share of the gap. */
    private static final double APART = 0.123;
    /** Rotations are on opposite sides below this dot product. It is not 0, where rounding would decide. */
    private static final double OPPOSITE = -1e-7;

    private final double[] times;
    private final Visits order;
    private final int[] neighbours = new int[4];
    private final double[] distances = new double[4];
    private final double[] straightWeights = new double[3];
    private final double[] curvedWeights = new double[3];
    private int frame;

    Predictor(double[] times, Visits order) {
        this.times = times;
        this.order = order;
    }

    void moveTo(int visit) {
        frame = order.frames[visit];
        for (int which = 0; which < neighbours.length; which++) {
            neighbours[which] = order.neighbour(visit, which);
            distances[which] = times[neighbours[which]] - times[frame];
        }
        double gap = distances[2] - distances[1];
        if (gap <= 0) {
            Arrays.fill(straightWeights, 0);
            Arrays.fill(curvedWeights, 0);
            return;
        }
        int first = distances[1] - distances[0] > APART * gap ? 0 : 1;
        int last = distances[3] - distances[2] > APART * gap ? 3 : 2;
        straightWeights[1] = -distances[1] / gap;
        curvedWeights[0] = -lagrange(0, first, last);
        curvedWeights[2] = lagrange(3, first, last);
        curvedWeights[1] = lagrange(2, first, last) + curvedWeights[2];
    }

    private double lagrange(int which, int first, int last) {
        double product = which < first || which > last ? 0 : 1;
        for (int other = first; product != 0 && other <= last; other++) {
            product *= other == which ? 1 : distances[other] / (distances[other] - distances[which]);
        }
        return product;
    }

    /** Writes the prediction at the visit's frame. Values of width 4 are rotations. */
    void predict(double[] values, int width, boolean straight) {
        double[] w = straight ? straightWeights : curvedWeights;
        int a = neighbours[0] * width, b = neighbours[1] * width, c = neighbours[2] * width, d = neighbours[3] * width;
        boolean isRotation = width == 4;
        double signA = isRotation && Quaternions.dot(values, a, values, b) < OPPOSITE ? -1 : 1;
        double signC = isRotation && Quaternions.dot(values, c, values, b) < OPPOSITE ? -1 : 1;
        double signD = isRotation && Quaternions.dot(values, d, values, c) * signC < OPPOSITE ? -1 : 1;
        int at = frame * width;
        for (int k = 0; k < width; k++) {
            double left = values[b + k];
            double right = signC * values[c + k];
            values[at + k] = left + (left - signA * values[a + k]) * w[0] + (right - left) * w[1]
                    + (signD * values[d + k] - right) * w[2];
        }
        if (isRotation && Quaternions.dot(values, at, values, at) > 1e-6) {
            Quaternions.setNormalized(values, at, values[at], values[at + 1], values[at + 2], values[at + 3]);
        } else if (isRotation) {
            System.arraycopy(values, b, values, at, width);
        }
    }
}
