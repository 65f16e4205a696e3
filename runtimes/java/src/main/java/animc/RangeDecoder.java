package animc;

import animc.Contexts.Run;
import java.nio.ByteBuffer;

/** The adaptive binary range coder of docs/internals/animc-format.md, and the numbers that are coded with it. */
final class RangeDecoder {
    /** How many bytes after the end read as 0. */
    private static final int PADDING = 4;
    private static final int MAX_WEIGHT = 128;
    private static final int MAX_RUNG = 256;
    static final int MAX_BITS = 48;

    private final ByteBuffer bytes;
    private final int[] chances = new int[Contexts.PRIORS.length];
    private final int[] weights = new int[Contexts.PRIORS.length];
    private int position;
    private long range = 0xFFFF_FFFFL;
    private long code;

    RangeDecoder(ByteBuffer bytes) throws AnimcException {
        this.bytes = bytes;
        for (int context = 0; context < chances.length; context++) {
            chances[context] = Contexts.PRIORS[context] * 256 + 128;
            weights[context] = context < Contexts.RESIDUALS ? 8 : 48;
        }
        for (int count = 0; count < Integer.BYTES; count++) {
            shiftInByte();
        }
    }

    private void shiftInByte() throws AnimcException {
        AnimcException.require(position < bytes.limit() + PADDING, "a stream is cut short");
        int next = position < bytes.limit() ? Byte.toUnsignedInt(bytes.get(position)) : 0;
        code = (code << 8 | next) & 0xFFFF_FFFFL;
        position++;
    }

    private boolean narrow(long split) throws AnimcException {
        boolean bit = code < split;
        if (bit) {
            range = split;
        } else {
            code -= split;
            range -= split;
        }
        for (; range < 1 << 24; range <<= 8) {
            shiftInByte();
        }
        return bit;
    }

    boolean even() throws AnimcException {
        return narrow(range >> 1);
    }

    boolean bit(int context) throws AnimcException {
        int chance = chances[context];
        int weight = weights[context];
        boolean bit = narrow((range >> 16) * chance);
        chances[context] = bit ? chance + (0xFFFF - chance) / weight : chance - chance / weight;
        weights[context] = Math.min(weight + 1, MAX_WEIGHT);
        return bit;
    }

    boolean bit(Run run, int index) throws AnimcException {
        return bit(run.at(index));
    }

    long bits(int count) throws AnimcException {
        long value = 0;
        for (int left = count; left > 0; left--) {
            value = value << 1 | (even() ? 1 : 0);
        }
        return value;
    }

    int unary(Run run, int most) throws AnimcException {
        int count = 0;
        while (count < most && bit(run, count)) {
            count++;
        }
        return count;
    }

    long unsigned(Run run) throws AnimcException {
        int length = unary(run, MAX_BITS);
        return length == 0 ? 0 : 1L << (length - 1) | bits(length - 1);
    }

    int atMost(Run run, long most, String what) throws AnimcException {
        long value = unsigned(run);
        if (value > most) {
            throw AnimcException.damaged(what + " is out of range");
        }
        return (int) value;
    }

    long signed(Run run) throws AnimcException {
        long value = unsigned(run);
        return value != 0 && even() ? -value : value;
    }

    /** A rung of a {@link #ladder}, coded as its difference from the one expected. */
    int rung(Run run, int expected) throws AnimcException {
        long rung = expected + signed(run);
        AnimcException.require(Math.abs(rung) <= MAX_RUNG, "a step is out of range");
        return (int) rung;
    }

    /** It doubles every {@code 1 << bits} rungs, and is straight in between. */
    static double ladder(int rung, int bits) {
        return Math.scalb(1 + (double) (rung & ((1 << bits) - 1)) / (1 << bits), rung >> bits);
    }
}
