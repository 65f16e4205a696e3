package animc;

import java.util.List;

/**
 * Turns the poses of one model into updates of its display entities, and gives none for a part that the client already
 * draws within the tolerance. All displays stand at the model's origin, with the model's yaw and no pitch.
 *
 * <p>It allocates nothing, and is not safe for use by several threads.
 */
public final class Displays {
    /** The kind of the display entities. */
    public enum Kind {
        /** Block displays. A block's low corner is its origin. */
        BLOCK,
        /** Item displays with the transform {@code NONE}. The middle of an item's model is its origin. */
        ITEM
    }

    /** Applies updates to entities. */
    @FunctionalInterface
    public interface Sink {
        /**
         * Sets a display's transformation and interpolation duration, and its interpolation delay to 0. The arrays are
         * used again by the next call.
         *
         * @param part the index in the list of parts
         * @param translation x, y and z
         * @param left the left rotation: x, y, z and w
         * @param scale x, y and z; all 0 for a hidden part
         * @param right the right rotation: x, y, z and w
         * @param duration in ticks; 0 snaps
         */
        void send(int part, float[] translation, float[] left, float[] scale, float[] right, int duration);
    }

    /** A quarter of a pixel, in blocks. */
    public static final double DEFAULT_TOLERANCE = 0.25 / 16;

    private static final int MAX_LOOKAHEAD = 40;
    /** The share of the tolerance that is used; the rest is for the client's 32-bit floats. */
    private static final double USED = 0.98;
    /** The share of the tolerance up to which shear is dropped. */
    private static final double SHEAR = 0.02;
    /** The game turns every item by half about Y. */
    private static final double[] HALF_TURN = {0, 1, 0, 0};

    private final Kind kind;
    private final double tolerance;
    private final int lookahead;
    private final int[] nodes;
    private final double[] frames;
    private final double[] reaches;

    // For each part, a ring of what it should show on each of the next ticks.
    private final double[] wanted;
    private final boolean[] hidden;
    private final boolean[] jumps;
    private int next;
    private boolean started;

    // For each part, where its last update leads, and the ticks until it is free for another.
    private final double[] sent;
    private final double[] sentMatrices;
    private final int[] busy;

    private final Fields maths = new Fields();
    private final double[] target = new double[Fields.SIZE];
    private final double[] trial = new double[Fields.SIZE];
    private final double[] between = new double[Fields.SIZE];
    private final double[] matrix = new double[Matrices.SIZE];
    private final float[][] out = {new float[3], new float[4], new float[3], new float[4]};

    /**
     * Makes one with the default tolerance that looks one tick ahead.
     *
     * @param parts one for each entity, such as {@link AnimcFile#parts}
     * @param kind the kind of the entities
     */
    public Displays(List<Part> parts, Kind kind) {
        this(parts, kind, DEFAULT_TOLERANCE, 1);
    }

    /**
     * Makes one.
     *
     * @param parts one for each entity, such as {@link AnimcFile#parts}
     * @param kind the kind of the entities
     * @param tolerance how far a corner of a part may be from its place on a tick, in blocks
     * @param lookahead after how many ticks a pose is drawn, from 1 to 40. One update can span that many, so a longer
     *     delay sends less
     */
    public Displays(List<Part> parts, Kind kind, double tolerance, int lookahead) {
        if (!(tolerance > 0) || lookahead < 1 || lookahead > MAX_LOOKAHEAD) {
            throw new IllegalArgumentException("the tolerance must be above 0, and the lookahead from 1 to 40");
        }
        this.kind = kind;
        this.tolerance = tolerance * USED;
        this.lookahead = lookahead;
        int count = parts.size();
        nodes = parts.stream().mapToInt(Part::node).toArray();
        reaches = parts.stream().mapToDouble(part -> part.reach).toArray();
        frames = new double[count * Matrices.SIZE];
        wanted = new double[count * lookahead * Matrices.SIZE];
        hidden = new boolean[count * lookahead];
        jumps = new boolean[count * lookahead];
        sent = new double[count * Fields.SIZE];
        sentMatrices = new double[count * Matrices.SIZE];
        busy = new int[count];
        for (int index = 0; index < count; index++) {
            Part part = parts.get(index);
            double corner = kind == Kind.BLOCK && part.isBox() ? -0.5 : 0;
            double[] shift = {1, 0, 0, 0, 1, 0, 0, 0, 1, corner, corner, corner};
            Matrices.multiply(part.frame, 0, shift, 0, frames, index * Matrices.SIZE);
            System.arraycopy(Fields.IDENTITY, 0, sent, index * Fields.SIZE, Fields.SIZE);
        }
    }

    /** Makes the next {@link #tick} snap every part to its pose, as the first does. Call it for new entities. */
    public void reset() {
        started = false;
    }

    /**
     * Takes the pose of one more tick. Call it once on every tick.
     *
     * @param pose what should be drawn after the lookahead
     * @param sink gets the updates that must be sent now
     */
    public void tick(Pose pose, Sink sink) {
        double[] world = pose.world();
        for (int part = 0; part < nodes.length; part++) {
            boolean isHidden = !pose.isVisible(nodes[part]);
            boolean wasHidden = hidden[slot(part, 2 * lookahead - 2)];
            for (int ahead = started ? lookahead - 1 : 0; ahead < lookahead; ahead++) {
                int slot = slot(part, ahead);
                int at = slot * Matrices.SIZE;
                Matrices.multiply(world, nodes[part] * Matrices.SIZE, frames, part * Matrices.SIZE, wanted, at);
                for (int column = 0; isHidden && column < Matrices.ORIGIN; column += 3) {
                    Matrices.scale(wanted, at + column, 0);
                }
                hidden[slot] = isHidden;
                jumps[slot] = isHidden != wasHidden || pose.jumped[nodes[part]];
            }
            if (!started || (--busy[part] <= 0 && !fits(slot(part, 0), sentMatrices, part * Matrices.SIZE))) {
                send(part, plan(part), sink);
            }
        }
        started = true;
        next = (next + 1) % lookahead;
    }

    private int slot(int part, int ahead) {
        return part * lookahead + (next + ahead) % lookahead;
    }

    /** Sets the target to the farthest pose that a blend reaches within the tolerance, and gives the duration. */
    private int plan(int part) {
        split(part, 0, target);
        if (!started || jumps[slot(part, 0)]) {
            return 0;
        }
        int duration = 1;
        while (duration < lookahead && !jumps[slot(part, duration)] && blendFits(part, duration + 1)) {
            System.arraycopy(trial, 0, target, 0, Fields.SIZE);
            duration++;
        }
        return duration;
    }

    private void split(int part, int ahead, double[] fields) {
        maths.split(wanted, slot(part, ahead) * Matrices.SIZE, sent, part * Fields.SIZE, SHEAR * tolerance, fields);
    }

    private boolean blendFits(int part, int duration) {
        split(part, duration - 1, trial);
        for (int step = 1; step < duration; step++) {
            Fields.blend(sent, part * Fields.SIZE, trial, (double) step / duration, between);
            maths.toMatrix(between, matrix, 0);
            if (!fits(slot(part, step - 1), matrix, 0)) {
                return false;
            }
        }
        // An update that changes no field would make the client replay its last blend.
        return !fits(slot(part, duration - 1), sentMatrices, part * Matrices.SIZE);
    }

    /** Whether every corner is within the tolerance. A hidden part may be anywhere, if it has no size. */
    private boolean fits(int slot, double[] drawn, int at) {
        int from = slot * Matrices.SIZE;
        double reach = reaches[slot / lookahead];
        double low = (kind == Kind.BLOCK ? 0.5 : 0) - reach;
        for (int corner = 0; corner < 8; corner++) {
            double x = low + 2 * reach * (corner & 1);
            double y = low + 2 * reach * (corner >> 1 & 1);
            double z = low + 2 * reach * (corner >> 2);
            double square = 0;
            for (int a = at, b = from; a < at + 3; a++, b++) {
                double gap = (drawn[a] - wanted[b]) * x + (drawn[a + 3] - wanted[b + 3]) * y
                        + (drawn[a + 6] - wanted[b + 6]) * z + (hidden[slot] ? 0 : drawn[a + 9] - wanted[b + 9]);
                square += gap * gap;
            }
            if (square > tolerance * tolerance) {
                return false;
            }
        }
        return true;
    }

    private void send(int part, int duration, Sink sink) {
        System.arraycopy(target, 0, sent, part * Fields.SIZE, Fields.SIZE);
        maths.toMatrix(target, sentMatrices, part * Matrices.SIZE);
        busy[part] = duration;
        if (kind == Kind.ITEM) {
            Quaternions.multiply(target, Fields.RIGHT, HALF_TURN, 0, target, Fields.RIGHT);
        }
        int at = 0;
        for (float[] field : out) {
            for (int k = 0; k < field.length; k++) {
                field[k] = (float) target[at++];
            }
        }
        sink.send(part, out[0], out[1], out[2], out[3], duration);
    }
}
