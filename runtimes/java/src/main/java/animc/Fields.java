package animc;

/**
 * The four fields of a display's transformation, in an array: a transform as in {@link Pose}, then the right rotation.
 * An instance holds the scratch space of the operations on them.
 */
final class Fields {
    static final int RIGHT = Pose.STRIDE;
    static final int SIZE = RIGHT + 4;
    static final double[] IDENTITY = {0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 1};

    /** Jacobi's method converges quadratically; three axes take about ten turns. */
    private static final int MAX_TURNS = 48;
    /** The volume of three unit axes from which they count as square. */
    private static final double PLAIN = 1 - 1e-10;

    private final double[] axes = new double[Matrices.SIZE];
    private final double[] frame = new double[Matrices.SIZE];
    private final double[] lastFrame = new double[Matrices.SIZE];
    private final double[] turn = new double[4];

    /** The client's blend: each field alone. */
    static void blend(double[] from, int i, double[] to, double progress, double[] out) {
        Pose.blendTransform(from, i, to, 0, progress, out, 0);
        Quaternions.slerp(from, i + RIGHT, to, RIGHT, progress, out, RIGHT);
    }

    /** Only a part that has been sheared does. */
    private static boolean turnsRight(double[] fields) {
        return fields[RIGHT] != 0 || fields[RIGHT + 1] != 0 || fields[RIGHT + 2] != 0;
    }

    void toMatrix(double[] fields, double[] out, int at) {
        if (!turnsRight(fields)) {
            Matrices.compose(fields, 0, out, at);
            return;
        }
        Matrices.compose(fields, 0, frame, 0);
        Matrices.setRotation(fields, RIGHT, out, at);
        out[at + 9] = out[at + 10] = out[at + 11] = 0;
        Matrices.multiply(frame, 0, out, at, out, at);
    }

    /**
     * Splits a matrix into the fields nearest to {@code near}. The split is a singular value decomposition, which is
     * not unique, and the client wobbles between two that differ. Shear that moves an axis by less than {@code slack}
     * is dropped, or noise would choose the right rotation wherever two scales tie.
     */
    void split(double[] matrix, int at, double[] near, int i, double slack, double[] out) {
        System.arraycopy(near, i, out, 0, SIZE);
        System.arraycopy(matrix, at + Matrices.ORIGIN, out, 0, 3);
        for (int turns = 0; turns < MAX_TURNS; turns++) {
            setUnturnedAxes(matrix, at, out);
            if (!findSquaringTurn(slack)) {
                break;
            }
            Quaternions.multiply(turn, 0, out, RIGHT, out, RIGHT);
        }
        if (!splitPlainAxes(out)) {
            splitSquareAxes(out);
        }
    }

    private void setUnturnedAxes(double[] matrix, int at, double[] fields) {
        if (!turnsRight(fields)) {
            System.arraycopy(matrix, at, axes, 0, Matrices.ORIGIN);
            return;
        }
        Quaternions.set(turn, 0, -fields[RIGHT], -fields[RIGHT + 1], -fields[RIGHT + 2], fields[RIGHT + 3]);
        Matrices.setRotation(turn, 0, axes, 0);
        for (int column = 0; column < Matrices.ORIGIN; column += 3) {
            Matrices.apply(matrix, at, axes, column, 0, axes, column);
        }
    }

    /** The quick way, for axes that are square to the last digits, and neither flat nor mirrored, now or before. */
    private boolean splitPlainAxes(double[] fields) {
        double x = Math.sqrt(square(0)), y = Math.sqrt(square(3)), z = Math.sqrt(square(6));
        boolean wasMirrored = fields[Pose.SCALE] < 0 || fields[Pose.SCALE + 1] < 0 || fields[Pose.SCALE + 2] < 0;
        if (wasMirrored || !(Matrices.determinant(axes, 0) > x * y * z * PLAIN)) {
            return false;
        }
        fields[Pose.SCALE] = x;
        fields[Pose.SCALE + 1] = y;
        fields[Pose.SCALE + 2] = z;
        for (int axis = 0; axis < 3; axis++) {
            Matrices.scale(axes, 3 * axis, 1 / fields[Pose.SCALE + axis]);
        }
        Quaternions.fromAxes(axes, fields, Pose.ROTATION);
        return true;
    }

    /** Takes the most skewed pair of axes first, so that two of tied lengths are square before their turn comes. */
    private boolean findSquaringTurn(double slack) {
        double most = 0;
        for (int axis = 0; axis < 3; axis++) {
            int a = (axis + 1) % 3 * 3;
            int b = (axis + 2) % 3 * 3;
            double dot = Matrices.dot(axes, a, axes, b);
            double longer = Math.max(square(a), square(b));
            if (Math.abs(dot) > most && dot * dot > longer * Math.max(slack * slack, longer * 1e-28)) {
                most = Math.abs(dot);
                double half = Math.atan(2 * dot / (square(a) - square(b))) / 4;
                Quaternions.set(turn, 0, 0, 0, 0, Math.cos(half));
                turn[axis] = -Math.sin(half);
            }
        }
        return most > 0;
    }

    private double square(int column) {
        return Matrices.dot(axes, column, axes, column);
    }

    /** Replaces the left rotation and the scale, keeping the signs of the scale, and the directions of flat axes. */
    private void splitSquareAxes(double[] fields) {
        Matrices.setRotation(fields, Pose.ROTATION, lastFrame, 0);
        int first = square(0) >= Math.max(square(3), square(6)) ? 0 : square(3) >= square(6) ? 3 : 6;
        int second = square((first + 3) % 9) >= square((first + 6) % 9) ? (first + 3) % 9 : (first + 6) % 9;
        int third = 9 - first - second;
        double longest = Math.sqrt(square(first));
        if (longest > 0) {
            System.arraycopy(axes, first, frame, first, 3);
            Matrices.scale(frame, first, sign(fields, first) / longest);
            if (setAcross(first, second, axes, second, longest * 1e-9)) {
                Matrices.scale(frame, second, sign(fields, second));
            } else if (!setAcross(first, second, lastFrame, second, 1e-6)) {
                setAcross(first, second, lastFrame, third, 0);
            }
            int a = (third + 3) % 9;
            int b = (third + 6) % 9;
            for (int k = 0; k < 3; k++) {
                int u = (k + 1) % 3;
                int v = (k + 2) % 3;
                frame[third + k] = frame[a + u] * frame[b + v] - frame[a + v] * frame[b + u];
            }
            if (Matrices.dot(axes, third, frame, third) * sign(fields, third) < -longest * 1e-9) {
                moveMirror(first, second, third);
            }
            Quaternions.fromAxes(frame, fields, Pose.ROTATION);
        }
        for (int axis = 0; axis < 3; axis++) {
            fields[Pose.SCALE + axis] = Matrices.dot(axes, 3 * axis, frame, 3 * axis);
        }
    }

    private static double sign(double[] fields, int column) {
        return fields[Pose.SCALE + column / 3] < 0 ? -1 : 1;
    }

    /** Sets an axis of the frame to the direction of a vector's part across another, if that is above the floor. */
    private boolean setAcross(int other, int column, double[] vector, int at, double floor) {
        double along = Matrices.dot(vector, at, frame, other);
        for (int k = 0; k < 3; k++) {
            frame[column + k] = vector[at + k] - frame[other + k] * along;
        }
        double length = Math.sqrt(Matrices.dot(frame, column, frame, column));
        Matrices.scale(frame, column, 1 / length);
        return length > floor;
    }

    /** One scale has changed its sign. It falls to the third axis, unless another is the one that has turned round. */
    private void moveMirror(int first, int second, int third) {
        int turned = agreement(first) < agreement(second) ? first : second;
        if (agreement(turned) < -agreement(third)) {
            Matrices.scale(frame, turned, -1);
            Matrices.scale(frame, third, -1);
        }
    }

    private double agreement(int column) {
        return Matrices.dot(frame, column, lastFrame, column);
    }
}
