package animc;

import animc.Contexts.Run;

/** Reads the integers of a group, each under a guess at its size. A size is 256 times a logarithm to base 2. */
final class Residuals {
    private static final int FIRST_VALUES = 28;
    private static final int FIRST_VISITS = 36;
    private static final int CONTEXTS_IN_BUCKET = 12;
    private static final int FIRST_GUESS = 1024;

    private final RangeDecoder coder;
    private int recent = FIRST_GUESS;

    // By moving channel: the sizes at each visit, and two running means of them.
    private short[] sizes;
    private int[] quick;
    private int[] slow;

    Residuals(RangeDecoder coder) {
        this.coder = coder;
    }

    /** A channel's value at the first frame. */
    long first() throws AnimcException {
        return unforeseen(FIRST_VALUES);
    }

    /** Fills {@code out} with the integer of each moving channel at a visit. Visits come in order, from 1. */
    void read(Visits order, int visit, boolean[] closed, long[] out) throws AnimcException {
        int channels = out.length;
        if (visit == 1) {
            sizes = new short[order.frames.length * channels];
            quick = new int[channels];
            slow = new int[channels];
        }
        if (visit > 2) {
            readForeseen(order, visit, out);
            return;
        }
        recent = FIRST_GUESS;
        for (int c = 0; c < channels; c++) {
            out[c] = visit == 1 && closed[c] ? 0 : unforeseen(FIRST_VISITS);
            quick[c] = slow[c] = sizes[visit * channels + c] = size(out[c]);
        }
    }

    private void readForeseen(Visits order, int visit, long[] out) throws AnimcException {
        int channels = out.length;
        int outer = Math.max(order.visits[order.neighbour(visit, 0)], 2);
        int parent = Math.max(order.visits[order.neighbour(visit, 1)], order.visits[order.neighbour(visit, 2)]);
        int shift = Math.min(log2(visit / 4 + 2), 4);
        int surprise = 0;
        int near = 0;
        for (int c = 0; c < channels; c++) {
            int nearby = 3 * sizes[Math.max(parent, 2) * channels + c] + 2 * sizes[outer * channels + c];
            int past = (nearby + 5 * quick[c] + 4 * slow[c]) >> 4;
            int lively = Math.min(past * 3 / 4 + 40, 256);
            int expected = Math.max(past + (((5 * surprise + 2 * near) * lively) >> 11), 0);
            int coarse = expected >> 6;
            int bucket = expected < 256 ? expected >> 5 : expected < 1280 ? 4 + coarse : 24 + (coarse & 3);
            out[c] = residual(bucket, expected);
            int size = sizes[visit * channels + c] = size(out[c]);
            surprise += (size - past - ((surprise * lively) >> 8)) >> (c < 8 ? 3 : 4);
            near += (size - past - near) >> 1;
            quick[c] += (size - quick[c]) >> 2;
            slow[c] += (size - slow[c]) >> shift;
        }
    }

    private long unforeseen(int base) throws AnimcException {
        long residual = residual(base + Math.min(recent >> 8, 7), recent);
        recent = (recent + size(residual)) >> 1;
        return residual;
    }

    private long residual(int bucket, int expected) throws AnimcException {
        int k = Contexts.RESIDUALS + CONTEXTS_IN_BUCKET * bucket;
        int pivot = Math.max(0, Math.min((expected >> 8) - 1, 40));
        int length = coder.bit(k)
                ? pivot + 1 + coder.unary(new Run(k + 1, 5), RangeDecoder.MAX_BITS - 1 - pivot)
                : pivot - coder.unary(new Run(k + 6, 4), pivot);
        if (length == 0) {
            return 0;
        }
        long magnitude = 1;
        if (length > 1) {
            long top = coder.bit(length > pivot + 1 ? k + 11 : k + 10) ? 3 : 2;
            magnitude = top << (length - 2) | coder.bits(length - 2);
        }
        return coder.even() ? -magnitude : magnitude;
    }

    private static short size(long residual) {
        long odd = 2 * Math.abs(residual) + 1;
        int log = log2(odd);
        return (short) (256 * log + ((odd << 8 >> log) & 255));
    }

    private static int log2(long value) {
        return Long.SIZE - 1 - Long.numberOfLeadingZeros(value);
    }
}
