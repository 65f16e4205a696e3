import animc.AnimcException;
import animc.AnimcFile;
import animc.Body;
import animc.ClipPlayer;
import animc.Displays;
import animc.GraphPlayer;
import animc.Placement;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterOutputStream;

/**
 * {@code Damage FILE MUTATIONS} reads damaged copies of a file, and prints for each kind of damage how many were
 * refused and how many played. Any exception but the library's own ends it.
 */
final class Damage {
    /** The magic, the version and the count of sections. */
    private static final int HEADER = 10;

    private final Map<String, int[]> counts = new TreeMap<>();
    private final Random random = new Random(1);

    private Damage() {}

    public static void main(String[] arguments) throws IOException {
        Damage damage = new Damage();
        byte[] file = Files.readAllBytes(Path.of(arguments[0]));
        damage.toTheWhole(file);
        damage.underTheChecksums(file, Integer.parseInt(arguments[1]));
        System.out.println(Json.of(damage.counts));
    }

    private void toTheWhole(byte[] file) {
        attempt("longer", Arrays.copyOf(file, file.length + 1));
        for (int place = 0; place < file.length; place++) {
            attempt("truncated", Arrays.copyOf(file, place));
            byte[] flipped = file.clone();
            flipped[place] ^= (byte) (1 << place % 8);
            attempt("flipped", flipped);
        }
    }

    private void underTheChecksums(byte[] file, int mutations) throws IOException {
        Map<String, byte[]> sections = sections(file);
        attempt("rebuilt", with(file, "XTRA", new byte[3]));
        for (String tag : sections.keySet()) {
            byte[] plain = tag.equals("META") ? inflated(sections.get(tag)) : sections.get(tag);
            for (int left = mutations; left > 0; left--) {
                byte[] changed = left % 4 == 0 ? Arrays.copyOf(plain, random.nextInt(plain.length)) : mutated(plain);
                attempt(tag, with(file, tag, tag.equals("META") ? deflated(changed) : changed));
            }
        }
    }

    private byte[] mutated(byte[] bytes) {
        byte[] changed = bytes.clone();
        int[] values = {0, 1, 2, 250, 251, 252, 253, 255, random.nextInt(), random.nextInt()};
        changed[random.nextInt(changed.length)] = (byte) values[random.nextInt(values.length)];
        return changed;
    }

    private void attempt(String kind, byte[] bytes) {
        int[] refusedAndPlayed = counts.computeIfAbsent(kind, key -> new int[2]);
        try {
            play(AnimcFile.read(bytes));
            refusedAndPlayed[1]++;
        } catch (AnimcException e) {
            refusedAndPlayed[0]++;
        }
    }

    private static void play(AnimcFile file) {
        Displays displays = new Displays(file.parts(), Displays.Kind.BLOCK);
        ClipPlayer clips = new ClipPlayer(file.rig());
        file.clips().forEach(clip -> {
            clips.play(clip);
            clips.advance(0.3);
            displays.tick(clips.pose(), (part, translation, left, scale, right, duration) -> {});
        });
        file.graph().ifPresent(graph -> {
            GraphPlayer player = new GraphPlayer(graph);
            Body body = new Body(player);
            for (int tick = 0; tick < 3 * graph.parameters().size(); tick++) {
                player.set(tick / 3, tick % 3);
                player.advance(0.2);
                body.place(new Placement());
                body.strike(body, (striker, target, fraction, point) -> {});
            }
        });
    }

    private static Map<String, byte[]> sections(byte[] file) {
        Map<String, byte[]> sections = new LinkedHashMap<>();
        ByteBuffer bytes = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = HEADER; at < file.length; ) {
            int end = at + 8 + bytes.getInt(at + 4);
            sections.put(new String(file, at, 4, StandardCharsets.US_ASCII), Arrays.copyOfRange(file, at + 8, end));
            at = end + 4;
        }
        return sections;
    }

    /** The file with one section replaced or added, and its checksums right. */
    private static byte[] with(byte[] file, String changedTag, byte[] changed) {
        Map<String, byte[]> sections = sections(file);
        sections.put(changedTag, changed);
        ByteBuffer out = ByteBuffer.allocate(file.length + changed.length + 12).order(ByteOrder.LITTLE_ENDIAN);
        out.put(file, 0, HEADER - 1).put((byte) sections.size());
        sections.forEach((tag, content) -> {
            int start = out.position();
            out.put(tag.getBytes(StandardCharsets.US_ASCII)).putInt(content.length).put(content);
            CRC32 checksum = new CRC32();
            checksum.update(out.array(), start, out.position() - start);
            out.putInt((int) checksum.getValue());
        });
        return Arrays.copyOf(out.array(), out.position());
    }

    private static byte[] inflated(byte[] bytes) throws IOException {
        var out = new ByteArrayOutputStream();
        try (var stream = new InflaterOutputStream(out, new Inflater(true))) {
            stream.write(bytes);
        }
        return out.toByteArray();
    }

    private static byte[] deflated(byte[] bytes) throws IOException {
        var out = new ByteArrayOutputStream();
        try (var stream = new DeflaterOutputStream(out, new Deflater(Deflater.BEST_SPEED, true))) {
            stream.write(bytes);
        }
        return out.toByteArray();
    }
}
