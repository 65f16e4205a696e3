package animc;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** The section {@code META}, with every index in it checked. */
final class Meta {
    private static final int MAX_BYTES = 8 << 20;
    private static final int MAX_NODES = 65_536;
    private static final int MAX_DEPTH = 1_024;
    private static final int MAX_CLIPS = 16_384;
    private static final double TICKS_PER_SECOND = 600;

    record RestScalar(int node, int name, double value) {}

    /** It has a stream of {@code bytes}, unless {@code sameAs} is a clip's index. Event times count from its start. */
    record ClipRecord(double start, Clip.Looping looping, List<Event> events, double duration, int bytes, int sameAs) {}

    final List<String> nodeNames;
    final List<String> clipNames;
    final List<String> scalarNames;
    /** -1 for a root. */
    final int[] parents;
    final Rig.Role[] roles;
    final boolean[] visible;
    final List<RestScalar> restScalars;
    final int sharedBytes;
    final ClipRecord[] clips;

    private final Wire wire;

    Meta(Wire section) throws AnimcException {
        wire = section.inflate(section.remaining(), MAX_BYTES);
        nodeNames = wire.list(MAX_NODES, "the number of nodes", wire::string);
        clipNames = wire.list(MAX_CLIPS, "the number of clips", wire::string);
        scalarNames = wire.list(MAX_BYTES, "the number of scalars", wire::string);
        for (int name = 1; name < scalarNames.size(); name++) {
            int order = Arrays.compareUnsigned(scalarBytes(name - 1), scalarBytes(name));
            AnimcException.require(order < 0, "the names of scalars do not rise");
        }

        int nodes = nodeNames.size();
        parents = new int[listOf(nodes)];
        int[] depths = new int[nodes];
        for (int node = 0; node < nodes; node++) {
            int back = wire.below(node + 1, "a parent");
            parents[node] = back == 0 ? -1 : node - back;
            depths[node] = back == 0 ? 0 : depths[node - back] + 1;
            AnimcException.require(depths[node] <= MAX_DEPTH, "the rig is too deep");
        }
        roles = new Rig.Role[listOf(nodes)];
        visible = new boolean[nodes];
        for (int node = 0; node < nodes; node++) {
            int flags = wire.u8();
            roles[node] = numbered(Rig.Role.values(), flags >> 1, "a role");
            visible[node] = (flags & 1) == 0;
        }
        restScalars = wire.list(MAX_BYTES, "the number of rest values", () ->
                new RestScalar(wire.below(nodes, "a node"), wire.below(scalarNames.size(), "a scalar"), wire.f64()));

        sharedBytes = wire.length();
        clips = new ClipRecord[listOf(clipNames.size())];
        for (int clip = 0; clip < clips.length; clip++) {
            clips[clip] = clip(clip);
        }
        wire.end();
    }

    private byte[] scalarBytes(int name) {
        return scalarNames.get(name).getBytes(StandardCharsets.UTF_8);
    }

    /** Reads the count of a list that has one item for each name. */
    private int listOf(int names) throws AnimcException {
        AnimcException.require(wire.length() == names, "a list does not fit its names");
        return names;
    }

    private static <T> T numbered(T[] values, int number, String what) throws AnimcException {
        AnimcException.require(number < values.length, what + " is unknown");
        return values[number];
    }

    private ClipRecord clip(int index) throws AnimcException {
        double start = time();
        if (wire.bool()) {
            // The source's frame rate plays no part in sampling.
            number();
        }
        Clip.Looping looping = numbered(Clip.Looping.values(), wire.u8(), "a loop mode");
        List<Event> events = wire.list(MAX_BYTES, "the number of events", () -> event(start));
        for (int event = 1; event < events.size(); event++) {
            AnimcException.require(events.get(event - 1).time() <= events.get(event).time(), "events are out of order");
        }
        double duration = time();
        AnimcException.require(duration >= 0, "a duration is negative");
        return wire.below(2, "a stream's kind") == 0
                ? new ClipRecord(start, looping, events, duration, wire.length(), -1)
                : new ClipRecord(start, looping, events, duration, 0, wire.below(index, "a repeated clip"));
    }

    private Event event(double start) throws AnimcException {
        double time = time() - start;
        Event.Kind kind = numbered(Event.Kind.values(), wire.u8(), "an event's kind");
        return new Event(time, kind, wire.string(), wire.bool() ? wire.below(parents.length, "a locator") : -1);
    }

    private double time() throws AnimcException {
        double time = number();
        AnimcException.require(Math.abs(time) <= Wire.MAX_SECONDS, "a time is out of range");
        return time;
    }

    private double number() throws AnimcException {
        return switch (wire.below(3, "a number's kind")) {
            case 0 -> wire.length() / TICKS_PER_SECOND;
            case 1 -> (float) (wire.length() / TICKS_PER_SECOND);
            default -> wire.within(-Double.MAX_VALUE, Double.MAX_VALUE);
        };
    }
}
