package animc;

import java.util.Arrays;

/** A property of a node that some clip drives, with its usual use and the usual step of each channel. */
record Slot(int node, int property, int usual, int[] rungs) {
    static final int TRANSLATION = 0;
    static final int ROTATION = 1;
    static final int SCALE = 2;
    static final int VISIBILITY = 3;
    /** The property of the first scalar name. */
    static final int SCALARS = 4;

    static int channels(int property) {
        return property < VISIBILITY ? 3 : 1;
    }

    /** The numbers in one value. */
    int width() {
        return property == ROTATION ? 4 : channels(property);
    }

    /** Where its value is in the array of a {@link Pose} that holds its kind. */
    int place(Rig rig) {
        return switch (property) {
            case TRANSLATION -> node * Pose.STRIDE;
            case ROTATION -> node * Pose.STRIDE + Pose.ROTATION;
            case SCALE -> node * Pose.STRIDE + Pose.SCALE;
            case VISIBILITY -> node;
            default -> rig.scalarSlot(node, property - SCALARS);
        };
    }

    double[] rest(Rig rig) {
        if (property == VISIBILITY) {
            return new double[] {rig.restVisible[node] ? 1 : 0};
        }
        int at = place(rig);
        return Arrays.copyOfRange(property < VISIBILITY ? rig.restLocal : rig.restScalars, at, at + width());
    }
}
