package animc;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The content of an {@code .animc} file. All of it is checked and decoded when it is read, so playing it cannot fail.
 * It is immutable, and any number of characters and threads may share it.
 */
public final class AnimcFile {
    private final Rig rig;
    private final List<Clip> clips;
    private final List<Part> parts;
    private final Graph graph;

    private AnimcFile(byte[] bytes) throws AnimcException {
        Sections sections = new Sections(ByteBuffer.wrap(bytes));
        Allowance memory = new Allowance();
        Meta meta = new Meta(sections.required("META"));
        double[] rest = RestReader.read(sections.required("REST"), meta.nodeNames.size());

        Wire motion = sections.required("MOTN");
        StreamReader shared = new StreamReader(motion.take(meta.sharedBytes), memory);
        List<Slot> slots = shared.slots(meta);
        rig = new Rig(meta, rest, slots);
        List<List<Keys>> sharedKeys = shared.sharedKeys(rig, slots);
        List<Clip> decoded = new ArrayList<>();
        for (Meta.ClipRecord clip : meta.clips) {
            Group[] groups = clip.sameAs() >= 0
                    ? decoded.get(clip.sameAs()).groups
                    : new StreamReader(motion.take(clip.bytes()), memory).clip(rig, slots, sharedKeys);
            decoded.add(new Clip(rig, meta.clipNames.get(decoded.size()), clip, groups));
        }
        motion.end();
        clips = List.copyOf(decoded);

        List<Part> boxes = sections.has("MODL") ? ModelReader.read(sections.required("MODL"), rig, memory) : List.of();
        parts = boxes.isEmpty() ? IntStream.range(0, rig.size()).mapToObj(Part::ofNode).toList() : boxes;
        graph = sections.has("GRPH") ? new GraphReader(sections.required("GRPH"), rig, clips).read() : null;
    }

    /**
     * Reads a file from its bytes.
     *
     * @param bytes are not kept
     * @return the file
     * @throws AnimcException if they are damaged, of a later version, or would fill half the heap when decoded
     */
    public static AnimcFile read(byte[] bytes) throws AnimcException {
        return new AnimcFile(bytes);
    }

    /**
     * Reads a file from a stream, such as a resource of a plugin.
     *
     * @param stream is read to its end, and not closed
     * @return the file
     * @throws IOException an {@link AnimcException}, unless the stream itself fails
     */
    public static AnimcFile read(InputStream stream) throws IOException {
        return read(stream.readAllBytes());
    }

    /**
     * Reads a file from a disk.
     *
     * @param path the file
     * @return the file
     * @throws IOException an {@link AnimcException} that names the file, unless the disk itself fails
     */
    public static AnimcFile read(Path path) throws IOException {
        try {
            return read(Files.readAllBytes(path));
        } catch (AnimcException e) {
            throw new AnimcException(path + ": " + e.getMessage());
        }
    }

    /** {@return the nodes} */
    public Rig rig() {
        return rig;
    }

    /** {@return the clips, in the source's order} */
    public List<Clip> clips() {
        return clips;
    }

    /**
     * Finds a clip.
     *
     * @param name its name
     * @return the first of that name
     * @throws java.util.NoSuchElementException if there is none; the message lists those that there are
     */
    public Clip clip(String name) {
        return clips.get(Names.find(clips.stream().map(Clip::name).toList(), name, "clip"));
    }

    /** {@return a part for each box, if the file was written {@code --with-model}; else one for each node} */
    public List<Part> parts() {
        return parts;
    }

    /** {@return the layers, state machines and zones, which a file has if {@code animc build} wrote it} */
    public Optional<Graph> graph() {
        return Optional.ofNullable(graph);
    }
}
