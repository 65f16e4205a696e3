package animc;

import java.util.List;

/**
 * Turns the poses of one model into the positions and head poses of armor stands, one for each part, and gives none for
 * a stand that has not moved. Stands cannot scale what they wear, and the client does not smooth their poses.
 *
 * <p>It allocates nothing, and is not safe for use by several threads.
 */
public final class ArmorStands {
    /** Applies updates to entities. */
    @FunctionalInterface
    public interface Sink {
        /**
         * Places a full-sized stand, at yaw 0, so that its head turns about the part's origin. The arrays are used
         * again by the next call.
         *
         * @param part the index in the list of parts
         * @param position the stand's feet in the world: x, y and z
         * @param head its head pose in radians: x, y and z
         * @param visible whether it should wear its item
         */
        void send(int part, double[] position, double[] head, boolean visible);
    }

    /** The height of the pivot of a stand's head, in blocks. */
    private static final double HEAD_HEIGHT = 1.4385;
    /** Changes below this many blocks, or blocks for each block from the pivot, are not sent. */
    private static final double UNSEEN = 1e-4;
    /** Shear up to this share of a part's size is noise. */
    private static final double SHEAR = 1e-4;

    private final Part[] parts;
    private final double[][] fields;
    private final double[][] sent;
    private final boolean[] shown;
    private boolean started;

    private final Fields maths = new Fields();
    private final double[] matrix = new double[Matrices.SIZE];
    private final double[] rotation = new double[4];
    private final double[] position = new double[3];
    private final double[] head = new double[3];

    /**
     * Makes one.
     *
     * @param parts one for each stand, such as {@link AnimcFile#parts}
     */
    public ArmorStands(List<Part> parts) {
        this.parts = parts.toArray(Part[]::new);
        fields = parts.stream().map(part -> Fields.IDENTITY.clone()).toArray(double[][]::new);
        sent = new double[parts.size()][Matrices.SIZE];
        shown = new boolean[parts.size()];
    }

    /** Makes the next {@link #tick} send every part, as the first does. Call it for new entities. */
    public void reset() {
        started = false;
    }

    /**
     * Takes the pose of one more tick.
     *
     * @param pose what should be drawn
     * @param placement where the model stands. Its yaw goes into the head poses, which are finer than an entity's
     * @param sink gets the updates that must be sent
     */
    public void tick(Pose pose, Placement placement, Sink sink) {
        for (int part = 0; part < parts.length; part++) {
            int node = parts[part].node();
            double[] split = fields[part];
            Matrices.multiply(pose.world(), node * Matrices.SIZE, parts[part].frame, 0, matrix, 0);
            double size = Matrices.longestAxis(matrix, 0);
            maths.split(matrix, 0, split, 0, SHEAR * size, split);
            Quaternions.multiply(split, Pose.ROTATION, split, Fields.RIGHT, rotation, 0);
            Matrices.setRotation(rotation, 0, matrix, 0);
            Matrices.multiply(placement.matrix, 0, matrix, 0, matrix, 0);

            boolean visible = pose.isVisible(node) && size > 0;
            if (!started || visible != shown[part] || (visible && differs(sent[part]))) {
                System.arraycopy(matrix, 0, sent[part], 0, Matrices.SIZE);
                shown[part] = visible;
                System.arraycopy(matrix, Matrices.ORIGIN, position, 0, 3);
                position[1] -= HEAD_HEIGHT;
                rotationToHeadPose();
                sink.send(part, position, head, visible);
            }
        }
        started = true;
    }

    private boolean differs(double[] last) {
        for (int k = 0; k < Matrices.SIZE; k++) {
            if (Math.abs(matrix[k] - last[k]) > UNSEEN) {
                return true;
            }
        }
        return false;
    }

    /** The game turns a head by Rz(-z) Ry(-y) Rx(x). At the poles, where z and x are one turn, z is 0. */
    private void rotationToHeadPose() {
        double level = Math.sqrt(matrix[0] * matrix[0] + matrix[1] * matrix[1]);
        boolean atPole = level < 1e-7;
        head[0] = atPole ? Math.atan2(-matrix[7], matrix[4]) : Math.atan2(matrix[5], matrix[8]);
        head[1] = Math.atan2(matrix[2], level);
        head[2] = atPole ? 0 : -Math.atan2(matrix[1], matrix[0]);
    }
}
