package animc;

/** What one entity draws: a box of the model, or whatever its user hangs on a node. Immutable. */
public final class Part {
    private static final int WHITE = 0xFFFFFF;
    private static final double[] IDENTITY = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};

    private final int node;
    private final boolean box;
    private final int color;
    /** From the space that it is drawn in to the node's. A box is a unit cube about the origin there. */
    final double[] frame;
    /** How far what it draws may reach from its middle, along each axis of that space. */
    final double reach;

    private Part(int node, boolean box, int color, double[] frame, double reach) {
        this.node = node;
        this.box = box;
        this.color = color;
        this.frame = frame;
        this.reach = reach;
    }

    /** {@code box} holds the middle, the rotation and the size, as a transform of a {@link Pose}. */
    static Part ofBox(int node, double[] box, int color) {
        double[] frame = new double[Matrices.SIZE];
        Matrices.compose(box, 0, frame, 0);
        return new Part(node, true, color, frame, 0.5);
    }

    /**
     * Makes a part that follows a node, for a block or an item of a block's size whose origin is that node's pivot.
     *
     * @param node the node's index
     * @return the part
     */
    public static Part ofNode(int node) {
        return new Part(node, false, WHITE, IDENTITY, 0.5);
    }

    /**
     * Makes a part for an item model of any size that the game allows, such as one that {@code --parts items} writes.
     *
     * @param node the node's index
     * @param matrix from the model's space to the node's, in blocks: the X, Y and Z axes, then the origin
     * @return the part
     */
    public static Part ofItem(int node, double[] matrix) {
        if (matrix.length != Matrices.SIZE) {
            throw new IllegalArgumentException("a matrix has 12 numbers, not " + matrix.length);
        }
        return new Part(node, false, WHITE, matrix.clone(), 1.5);
    }

    /** {@return the index of the node that carries it} */
    public int node() {
        return node;
    }

    /** {@return whether it is a box, to which a whole block is stretched} */
    public boolean isBox() {
        return box;
    }

    /** {@return a box's mean color as 0xRRGGBB, to choose its block by; white for any other part} */
    public int color() {
        return color;
    }
}
