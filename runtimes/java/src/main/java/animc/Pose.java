package animc;

import java.util.Arrays;

/**
 * The transform and visibility of every node of a rig. Make one and fill it again on every tick.
 *
 * <p>The model's space is that of an entity at yaw 0: Y is up, the front is +Z, and the unit is a block.
 */
public final class Pose {
    static final int ROTATION = 3;
    static final int SCALE = 7;
    static final int STRIDE = 10;
    /** No ratio is taken to a scale below this, which is a 0 that the codec has rounded. */
    private static final double FLAT = 0.005;

    final Rig rig;
    final double[] local;
    final double[] scalars;
    /** Whether each node itself is switched on. */
    final boolean[] switchedOn;
    /** Whether each node got to this pose by a jump. */
    final boolean[] jumped;

    private final double[] world;
    private final boolean[] shown;
    private boolean resolved;
    private final double[] turn = new double[4];

    /**
     * Makes the rest pose.
     *
     * @param rig the rig of the file whose clips will fill it
     */
    public Pose(Rig rig) {
        this.rig = rig;
        local = rig.restLocal.clone();
        scalars = rig.restScalars.clone();
        switchedOn = rig.restVisible.clone();
        jumped = new boolean[rig.size()];
        world = new double[rig.size() * Matrices.SIZE];
        shown = new boolean[rig.size()];
    }

    /** Returns to the rest pose. */
    public void rest() {
        set(rig.restLocal, rig.restScalars, rig.restVisible);
        forgetJumps();
    }

    /**
     * Gives a node's transform in its parent's space.
     *
     * @param node the node's index
     * @param out gets ten numbers: the translation, the rotation as x, y, z and w, and the scale
     */
    public void getLocal(int node, double[] out) {
        System.arraycopy(local, node * STRIDE, out, 0, STRIDE);
    }

    /**
     * Overrides a node's transform until the pose is next filled, say to turn a head towards a player.
     *
     * @param node the node's index
     * @param transform as {@link #getLocal} gives it
     */
    public void setLocal(int node, double[] transform) {
        System.arraycopy(transform, 0, local, node * STRIDE, STRIDE);
        resolved = false;
    }

    /**
     * Gives a node's matrix in the model's space, whether it is visible or not.
     *
     * @param node the node's index
     * @param out gets twelve numbers: the X, Y and Z axes, then the origin
     */
    public void getWorld(int node, double[] out) {
        System.arraycopy(world(), node * Matrices.SIZE, out, 0, Matrices.SIZE);
    }

    /**
     * Tells whether a node shows.
     *
     * @param node the node's index
     * @return whether it and all nodes above it are switched on
     */
    public boolean isVisible(int node) {
        world();
        return shown[node];
    }

    /**
     * Gives a named value of a node.
     *
     * @param node the node's index
     * @param name such as {@code lens}, or {@code weight.0} for the first morph target
     * @return the value, or 0 if the node has no such scalar
     */
    public double scalar(int node, String name) {
        int slot = rig.scalarSlot(node, name);
        return slot < 0 ? 0 : scalars[slot];
    }

    /** The matrices of all nodes. Finding them also passes hiding and jumps down to children. */
    double[] world() {
        for (int node = 0; !resolved && node < shown.length; node++) {
            int parent = rig.parent(node);
            int at = node * Matrices.SIZE;
            Matrices.compose(local, node * STRIDE, world, at);
            shown[node] = switchedOn[node] && (parent < 0 || shown[parent]);
            if (parent >= 0) {
                Matrices.multiply(world, parent * Matrices.SIZE, world, at, world, at);
                jumped[node] |= jumped[parent];
            }
        }
        resolved = true;
        return world;
    }

    void requireRig(Rig expected) {
        if (rig != expected) {
            throw new IllegalArgumentException("the pose was made for the rig of another file");
        }
    }

    void set(Pose other) {
        set(other.local, other.scalars, other.switchedOn);
        System.arraycopy(other.jumped, 0, jumped, 0, jumped.length);
    }

    void forgetJumps() {
        Arrays.fill(jumped, false);
    }

    private void set(double[] newLocal, double[] newScalars, boolean[] newSwitchedOn) {
        System.arraycopy(newLocal, 0, local, 0, local.length);
        System.arraycopy(newScalars, 0, scalars, 0, scalars.length);
        System.arraycopy(newSwitchedOn, 0, switchedOn, 0, switchedOn.length);
        resolved = false;
    }

    /** Moves towards {@code to}. The mask may be null. */
    void blend(Pose to, double weight, double[] mask) {
        if (weight >= 1 && mask == null) {
            set(to);
            return;
        }
        for (int node = 0; node < switchedOn.length; node++) {
            double w = mask == null ? weight : weight * mask[node];
            int at = node * STRIDE;
            if (w >= 1) {
                System.arraycopy(to.local, at, local, at, STRIDE);
            } else if (w > 0) {
                blendTransform(local, at, to.local, at, w, local, at);
            }
            switchedOn[node] = w >= 0.5 ? to.switchedOn[node] : switchedOn[node];
            jumped[node] = (w < 1 && jumped[node]) || (w > 0 && to.jumped[node]);
        }
        for (int slot = 0; slot < scalars.length; slot++) {
            double w = mask == null ? weight : weight * mask[rig.scalarNodes[slot]];
            scalars[slot] += (to.scalars[slot] - scalars[slot]) * w;
        }
        resolved = false;
    }

    static void blendTransform(double[] a, int i, double[] b, int j, double fraction, double[] out, int at) {
        for (int axis = 0; axis < 3; axis++) {
            out[at + axis] = a[i + axis] + (b[j + axis] - a[i + axis]) * fraction;
            out[at + SCALE + axis] = a[i + SCALE + axis] + (b[j + SCALE + axis] - a[i + SCALE + axis]) * fraction;
        }
        Quaternions.slerp(a, i + ROTATION, b, j + ROTATION, fraction, out, at + ROTATION);
    }

    /** Adds what {@code motion} differs from {@code reference} by. The mask may be null. */
    void add(Pose motion, Pose reference, double weight, double[] mask) {
        double[] m = motion.local;
        double[] r = reference.local;
        for (int node = 0; node < switchedOn.length; node++) {
            double w = mask == null ? weight : weight * mask[node];
            if (w <= 0) {
                continue;
            }
            int at = node * STRIDE;
            for (int i = at; i < at + 3; i++) {
                local[i] += (m[i] - r[i]) * w;
                local[i + SCALE] *= Math.abs(r[i + SCALE]) < FLAT ? 1 : 1 + (m[i + SCALE] / r[i + SCALE] - 1) * w;
            }
            at += ROTATION;
            Quaternions.set(turn, 0, -r[at], -r[at + 1], -r[at + 2], r[at + 3]);
            Quaternions.multiply(turn, 0, m, at, turn, 0);
            Quaternions.slerp(Quaternions.IDENTITY, 0, turn, 0, w, turn, 0);
            Quaternions.multiply(local, at, turn, 0, local, at);
            jumped[node] |= motion.jumped[node];
            if (w >= 0.5 && motion.switchedOn[node] != reference.switchedOn[node]) {
                switchedOn[node] = motion.switchedOn[node];
            }
        }
        for (int slot = 0; slot < scalars.length; slot++) {
            double w = mask == null ? weight : weight * mask[rig.scalarNodes[slot]];
            scalars[slot] += (motion.scalars[slot] - reference.scalars[slot]) * w;
        }
        resolved = false;
    }
}
