package animc;

/** What one entity draws: a box of the model, or whatever its user hangs on a node. */
public final class Part {
    private final int node;
    private final boolean box;
    /** From a unit cube about the origin to the node's space. */
    final double[] frame = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};

    /** {@code box} holds the middle, the rotation and the size, as a transform of a {@link Pose}; or it is null. */
    Part(int node, double[] box) {
        this.node = node;
        this.box = box != null;
        if (this.box) {
            Matrices.compose(box, 0, frame, 0);
        }
    }

    /**
     * Makes a part that follows a node, for a model of your own whose origin is that node's pivot.
     *
     * @param node the node's index
     * @return the part
     */
    public static Part ofNode(int node) {
        return new Part(node, null);
    }

    /** {@return the index of the node that carries it} */
    public int node() {
        return node;
    }

    /** {@return whether it is a box, to which a whole block is stretched} */
    public boolean isBox() {
        return box;
    }
}
