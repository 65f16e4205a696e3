package animc;

/** Where a model stands in the world. It can be changed, so that moving a model allocates nothing. */
public final class Placement {
    final double[] matrix = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};

    /** Makes one at the world's origin, facing +Z. */
    public Placement() {}

    /**
     * Moves it.
     *
     * @param x the model's origin
     * @param y the model's origin
     * @param z the model's origin
     * @param yaw in degrees, as the game counts them: 0 faces +Z and 90 faces -X
     * @return this placement
     */
    public Placement set(double x, double y, double z, double yaw) {
        matrix[0] = matrix[8] = Math.cos(Math.toRadians(yaw));
        matrix[2] = Math.sin(Math.toRadians(yaw));
        matrix[6] = -matrix[2];
        matrix[9] = x;
        matrix[10] = y;
        matrix[11] = z;
        return this;
    }

    /**
     * Finds a node in the world, say to play an event's sound there.
     *
     * @param pose the model's pose
     * @param node the node's index
     * @param out gets x, y and z
     */
    public void locate(Pose pose, int node, double[] out) {
        Matrices.apply(matrix, 0, pose.world(), node * Matrices.SIZE + Matrices.ORIGIN, 1, out, 0);
    }
}
