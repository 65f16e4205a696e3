package animc;

import java.util.List;
import java.util.stream.IntStream;

/** Tracks of a clip that have the same key times, so that one search serves them all. */
final class Group {
    /** How many seconds early a step or a jump takes effect. */
    static final double LEAD = 1e-5;
    /** The change in one number from which a jump is worth a snap. Less may be the codec's noise. */
    private static final double NOTICED = 0.01;

    /** {@code place} is the slot's in a pose. */
    record Track(Slot slot, int place, Keys keys) {}

    private final double[] times;
    private final boolean stepped;
    private final boolean jumps;
    private final Track[] tracks;

    Group(List<Track> tracks) {
        this.tracks = tracks.toArray(Track[]::new);
        times = tracks.get(0).keys().times();
        stepped = tracks.get(0).keys().stepped();
        jumps = stepped || IntStream.range(1, times.length).anyMatch(key -> times[key] == times[key - 1]);
    }

    /** The index of the first key after a time. */
    private int after(double time) {
        int low = 0;
        for (int high = times.length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (times[middle] <= time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Writes the tracks' values at a time on the source's clock. */
    void sample(double time, Pose pose) {
        int next = after(time);
        int key = Math.max(next - 1, 0);
        double fraction = 0;
        if (next < times.length) {
            boolean isJump = stepped || (next + 1 < times.length && times[next + 1] == times[next]);
            if (isJump && times[next] <= time + LEAD) {
                key = after(time + LEAD) - 1;
            } else if (next > 0 && !stepped) {
                fraction = (time - times[key]) / (times[next] - times[key]);
            }
        }
        for (Track track : tracks) {
            double[] values = track.keys().values();
            int at = track.place();
            switch (track.slot().property()) {
                case Slot.TRANSLATION, Slot.SCALE -> {
                    for (int axis = 0; axis < 3; axis++) {
                        pose.local[at + axis] = lerp(values, 3 * key + axis, 3, fraction);
                    }
                }
                case Slot.ROTATION -> {
                    if (fraction == 0) {
                        System.arraycopy(values, 4 * key, pose.local, at, 4);
                    } else {
                        Quaternions.slerp(values, 4 * key, values, 4 * key + 4, fraction, pose.local, at);
                    }
                }
                case Slot.VISIBILITY -> pose.switchedOn[at] = lerp(values, key, 1, fraction) > 0.5;
                default -> pose.scalars[at] = lerp(values, key, 1, fraction);
            }
        }
    }

    private static double lerp(double[] values, int at, int width, double fraction) {
        return fraction == 0 ? values[at] : values[at] + (values[at + width] - values[at]) * fraction;
    }

    /** Marks the nodes that jump after {@code from} and up to {@code to}. */
    void markJumps(double from, double to, Pose pose) {
        if (jumps) {
            for (int key = Math.max(after(from + LEAD), 1); key < times.length && times[key] <= to + LEAD; key++) {
                if (stepped || times[key] == times[key - 1]) {
                    markDifferences(key - 1, key, pose);
                }
            }
        }
    }

    /** Marks the nodes that jump when a loop starts again. */
    void markSeam(Pose pose) {
        markDifferences(times.length - 1, 0, pose);
    }

    private void markDifferences(int from, int to, Pose pose) {
        for (Track track : tracks) {
            Slot slot = track.slot();
            double[] values = track.keys().values();
            int a = from * slot.width();
            int b = to * slot.width();
            double sign = slot.property() == Slot.ROTATION && Quaternions.dot(values, a, values, b) < 0 ? -1 : 1;
            for (int k = 0; slot.property() < Slot.VISIBILITY && k < slot.width(); k++) {
                pose.jumped[slot.node()] |= Math.abs(values[a + k] - sign * values[b + k]) > NOTICED;
            }
        }
    }
}
