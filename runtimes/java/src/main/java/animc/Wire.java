package animc;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Reads the plain types of the format from a span of bytes. No count can ask for more than the span could hold. */
final class Wire {
    /** The size of any number in a transform or a scalar. */
    static final double MAX_MAGNITUDE = 1e9;
    /** How far from 0 a time may lie. */
    static final double MAX_SECONDS = 21_600;
    private static final int CHUNK = 8192;

    @FunctionalInterface
    interface Item<T> {
        T read() throws AnimcException;
    }

    private final ByteBuffer bytes;

    Wire(ByteBuffer bytes) {
        this.bytes = bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
    }

    int remaining() {
        return bytes.remaining();
    }

    private ByteBuffer holding(long count) throws AnimcException {
        AnimcException.require(count >= 0 && count <= bytes.remaining(), "it ends too early");
        return bytes;
    }

    void end() throws AnimcException {
        AnimcException.require(!bytes.hasRemaining(), "bytes are left over");
    }

    ByteBuffer take(long count) throws AnimcException {
        ByteBuffer taken = holding(count).slice(bytes.position(), (int) count);
        bytes.position(bytes.position() + (int) count);
        return taken;
    }

    /** Takes {@code count} bytes of raw DEFLATE, and gives the {@code most} or fewer that they hold. */
    Wire inflate(long count, int most) throws AnimcException {
        Inflater inflater = new Inflater(true);
        try {
            inflater.setInput(take(count));
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            for (byte[] chunk = new byte[CHUNK]; !inflater.finished(); ) {
                int size = inflater.inflate(chunk);
                AnimcException.require(size > 0 || inflater.finished(), "compressed data ends too early");
                AnimcException.require(size <= most - out.size(), "compressed data holds too much");
                out.write(chunk, 0, size);
            }
            return new Wire(ByteBuffer.wrap(out.toByteArray()));
        } catch (DataFormatException e) {
            throw AnimcException.damaged("compressed data cannot be inflated");
        } finally {
            inflater.end();
        }
    }

    int u8() throws AnimcException {
        return Byte.toUnsignedInt(holding(1).get());
    }

    int u16() throws AnimcException {
        return Short.toUnsignedInt(holding(2).getShort());
    }

    long u32() throws AnimcException {
        return Integer.toUnsignedLong(holding(4).getInt());
    }

    boolean bool() throws AnimcException {
        int value = u8();
        AnimcException.require(value <= 1, "a flag is neither 0 nor 1");
        return value == 1;
    }

    /** A variable-length number below {@code limit}. */
    int below(long limit, String what) throws AnimcException {
        int first = u8();
        long value = switch (first) {
            case 251 -> u16();
            case 252 -> u32();
            case 253 -> holding(8).getLong();
            default -> first < 251 ? first : -1;
        };
        if (value < 0 || value >= Math.min(limit, Integer.MAX_VALUE)) {
            throw AnimcException.damaged(what + " is out of range");
        }
        return (int) value;
    }

    int length() throws AnimcException {
        return below(Integer.MAX_VALUE, "a length");
    }

    double[] f32s(int count) throws AnimcException {
        double[] values = new double[count];
        for (int index = 0; index < count; index++) {
            values[index] = holding(4).getFloat();
        }
        requireMagnitudes(values);
        return values;
    }

    static void requireMagnitudes(double[] values) throws AnimcException {
        for (double value : values) {
            AnimcException.require(Math.abs(value) <= MAX_MAGNITUDE, "a number is out of range");
        }
    }

    double f64() throws AnimcException {
        return within(-MAX_MAGNITUDE, MAX_MAGNITUDE);
    }

    double within(double low, double high) throws AnimcException {
        double value = holding(8).getDouble();
        AnimcException.require(value >= low && value <= high, "a number is out of range");
        return value;
    }

    String string() throws AnimcException {
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(take(length())).toString();
        } catch (CharacterCodingException e) {
            throw AnimcException.damaged("a text is not UTF-8");
        }
    }

    /** The count of a list whose items take a byte or more. */
    int count(int most, String what) throws AnimcException {
        return below(Math.min(most, remaining()) + 1L, what);
    }

    <T> List<T> list(int most, String what, Item<T> item) throws AnimcException {
        List<T> items = new ArrayList<>();
        for (int left = count(most, what); left > 0; left--) {
            items.add(item.read());
        }
        return List.copyOf(items);
    }
}
