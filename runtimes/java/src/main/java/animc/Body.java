package animc;

import java.util.List;

/**
 * The zones of one character in the world. Contacts are swept from one placing to the next, so that a fast fist cannot
 * pass through a head. It allocates nothing, and is not safe for use by several threads.
 */
public final class Body {
    /** Hears of contacts. */
    @FunctionalInterface
    public interface Contacts {
        /**
         * A striker touches a zone. That is reported on every tick for which it lasts.
         *
         * @param striker the zone of the body that strikes
         * @param target the zone that is struck; the damage is the product of both zones'
         * @param fraction how far through the tick they first touch, from 0 to 1
         * @param point where: x, y and z in the world. The array is used again by the next call
         */
        void touch(Zone striker, Zone target, double fraction, double[] point);
    }

    /** A capsule is two ends and then a radius. */
    private static final int RADIUS = 6;
    private static final double TOUCHING = 1e-9;
    /** The least share of a tick by which a sweep goes on, which bounds its steps. */
    private static final double LEAST_STEP = 1.0 / 1024;

    private final GraphPlayer player;
    private final List<Zone> zones;
    private final double[][] before;
    private final double[][] now;
    private final boolean[] on;
    private boolean placed;

    private final double[] matrix = new double[Matrices.SIZE];
    private final double[] a = new double[RADIUS + 1];
    private final double[] b = new double[RADIUS + 1];
    /** The axes of both capsules, and the way from the start of one to the start of the other. */
    private final double[] spans = new double[9];
    private final double[] gap = new double[3];
    private final double[] point = new double[3];

    /**
     * Makes one, which touches nothing until it is placed.
     *
     * @param player gives its pose and its states
     */
    public Body(GraphPlayer player) {
        this.player = player;
        zones = player.graph.zones();
        before = new double[zones.size()][RADIUS + 1];
        now = new double[zones.size()][RADIUS + 1];
        on = new boolean[zones.size()];
    }

    /** Makes the next {@link #place} sweep nothing. Call it after a teleport. */
    public void reset() {
        placed = false;
    }

    /**
     * Moves the zones to the player's pose. Call it once on every tick, after the player's step.
     *
     * @param placement where the character stands
     */
    public void place(Placement placement) {
        double[] world = player.pose().world();
        for (int index = 0; index < on.length; index++) {
            Zone zone = zones.get(index);
            double[] capsule = before[index];
            before[index] = now[index];
            now[index] = capsule;
            Matrices.multiply(placement.matrix, 0, world, zone.node * Matrices.SIZE, matrix, 0);
            Matrices.apply(matrix, 0, zone.ends, 0, 1, capsule, 0);
            Matrices.apply(matrix, 0, zone.ends, 3, 1, capsule, 3);
            capsule[RADIUS] = zone.radius * Matrices.longestAxis(matrix, 0);
            if (!placed) {
                System.arraycopy(capsule, 0, before[index], 0, capsule.length);
            }
            on[index] = zone.isOn(player);
        }
        placed = true;
    }

    /**
     * Finds where this body's strikers touch another's zones, between their last two placings.
     *
     * @param other the body that may be struck
     * @param contacts hears of each pair that touches
     */
    public void strike(Body other, Contacts contacts) {
        for (int striker = 0; striker < on.length; striker++) {
            for (int target = 0; on[striker] && zones.get(striker).strikes() && target < other.on.length; target++) {
                if (other.on[target] && !other.zones.get(target).strikes()) {
                    double fraction = sweep(before[striker], now[striker], other.before[target], other.now[target]);
                    if (fraction >= 0) {
                        contacts.touch(zones.get(striker), other.zones.get(target), fraction, point);
                    }
                }
            }
        }
    }

    /** Gives the share of the tick at which two moving capsules first touch, and sets the point; or gives -1. */
    private double sweep(double[] a0, double[] a1, double[] b0, double[] b1) {
        double growth = (a1[RADIUS] - a0[RADIUS]) + (b1[RADIUS] - b0[RADIUS]);
        for (double t = 0; ; ) {
            for (int k = 0; k <= RADIUS; k++) {
                a[k] = a0[k] + (a1[k] - a0[k]) * t;
                b[k] = b0[k] + (b1[k] - b0[k]) * t;
            }
            findClosest();
            double apart = Math.sqrt(Matrices.dot(gap, 0, gap, 0));
            double reach = a[RADIUS] + b[RADIUS];
            if (apart - reach <= TOUCHING) {
                for (int k = 0; k < 3 && reach > 0; k++) {
                    point[k] += gap[k] * b[RADIUS] / reach;
                }
                return t;
            }
            // No end can cross the plane between the capsules before this.
            double safe = Double.POSITIVE_INFINITY;
            for (int i = 0; i < RADIUS; i += 3) {
                for (int j = 0; j < RADIUS; j += 3) {
                    double closing = (along(b1, j, b0, j) - along(a1, i, a0, i)) / apart + growth;
                    if (closing > 0) {
                        safe = Math.min(safe, (along(a, i, b, j) / apart - reach) / closing);
                    }
                }
            }
            if (t == 1 || !(t + safe <= 1 + LEAST_STEP)) {
                return -1;
            }
            t = Math.min(1, t + Math.max(safe, LEAST_STEP));
        }
    }

    /** The difference of two points, dotted with the gap. */
    private double along(double[] p, int i, double[] q, int j) {
        return (p[i] - q[j]) * gap[0] + (p[i + 1] - q[j + 1]) * gap[1] + (p[i + 2] - q[j + 2]) * gap[2];
    }

    /** Sets the point to the one on b's axis that is nearest to a's, and the gap to the way from there to a's. */
    private void findClosest() {
        for (int k = 0; k < 3; k++) {
            spans[k] = a[3 + k] - a[k];
            spans[3 + k] = b[3 + k] - b[k];
            spans[6 + k] = a[k] - b[k];
        }
        double uu = Matrices.dot(spans, 0, spans, 0);
        double uv = Matrices.dot(spans, 0, spans, 3);
        double uw = Matrices.dot(spans, 0, spans, 6);
        double vv = Matrices.dot(spans, 3, spans, 3);
        double vw = Matrices.dot(spans, 3, spans, 6);
        double onB = share(uv * share(uv * vw - vv * uw, uu * vv - uv * uv) + vw, vv);
        double onA = share(uv * onB - uw, uu);
        for (int k = 0; k < 3; k++) {
            point[k] = b[k] + spans[3 + k] * onB;
            gap[k] = a[k] + spans[k] * onA - point[k];
        }
    }

    private static double share(double top, double bottom) {
        return bottom > 1e-18 ? Matrices.clamp(top / bottom, 0, 1) : 0;
    }
}
