import animc.AnimcFile;
import animc.ArmorStands;
import animc.Body;
import animc.ClipPlayer;
import animc.Displays;
import animc.Graph;
import animc.GraphPlayer;
import animc.OrbitCamera;
import animc.Placement;
import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * {@code Crowd FILE TIMELINE COUNT ROUNDS} runs a crowd through a timeline, each member from a tick of their own. For
 * each kind of work it prints the best round's seconds and updates for one tick, and the bytes that all allocated.
 */
final class Crowd {
    private static final ThreadMXBean THREAD = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final AnimcFile file;
    private final Graph graph;
    private final Timeline timeline;
    private long updates;
    private final Displays.Sink displaySink = (part, translation, left, scale, right, duration) -> updates++;
    private final ArmorStands.Sink standSink = (part, position, head, visible) -> updates++;

    private Crowd(String path, String timelinePath) throws IOException {
        file = AnimcFile.read(Path.of(path));
        graph = file.graph().orElseThrow();
        timeline = new Timeline(Path.of(timelinePath), graph, 20);
    }

    public static void main(String[] arguments) throws IOException {
        Crowd crowd = new Crowd(arguments[0], arguments[1]);
        Map<String, IntFunction<IntConsumer>> kinds = new LinkedHashMap<>();
        kinds.put("poses", member -> crowd.poses());
        kinds.put("clips", crowd::clips);
        kinds.put("fight", member -> crowd.fight(1));
        kinds.put("lookahead", member -> crowd.fight(4));
        kinds.put("stands", member -> crowd.stands());
        Map<String, Object> results = new LinkedHashMap<>();
        kinds.forEach((name, kind) -> {
            var members = IntStream.range(0, Integer.parseInt(arguments[2])).mapToObj(kind);
            results.put(name, crowd.measure(members.toArray(IntConsumer[]::new), Integer.parseInt(arguments[3])));
        });
        System.out.println(Json.of(Map.of("parts", crowd.file.parts().size(), "work", results)));
    }

    private Object measure(IntConsumer[] members, int rounds) {
        // The first round loads classes, which allocates.
        round(members);
        long fastest = Long.MAX_VALUE;
        long allocated = 0;
        for (int left = rounds; left > 0; left--) {
            updates = 0;
            long start = THREAD.getCurrentThreadCpuTime();
            long bytes = THREAD.getCurrentThreadAllocatedBytes();
            round(members);
            allocated += THREAD.getCurrentThreadAllocatedBytes() - bytes;
            fastest = Math.min(fastest, THREAD.getCurrentThreadCpuTime() - start);
        }
        double ticks = timeline.ticks();
        return Map.of("seconds", fastest / 1e9 / ticks, "updates", updates / ticks, "bytes", allocated);
    }

    private void round(IntConsumer[] members) {
        for (int tick = 0; tick < timeline.ticks(); tick++) {
            for (int member = 0; member < members.length; member++) {
                members[member].accept((tick + 7 * member) % timeline.ticks());
            }
        }
    }

    private void step(GraphPlayer player, int tick) {
        timeline.apply(tick, player);
        player.advance(0.05);
    }

    /** The layers and state machines, as far as the world matrices. */
    private IntConsumer poses() {
        GraphPlayer player = new GraphPlayer(graph);
        double[] matrix = new double[12];
        return tick -> {
            step(player, tick);
            player.pose().getWorld(0, matrix);
        };
    }

    /** One clip on block displays, with no graph. */
    private IntConsumer clips(int member) {
        ClipPlayer player = new ClipPlayer(file.rig());
        Displays displays = new Displays(file.parts(), Displays.Kind.BLOCK);
        return tick -> {
            if (player.hasEnded()) {
                player.play(file.clips().get((member + tick) % file.clips().size()), false, 0.1);
            }
            player.advance(0.05);
            displays.tick(player.pose(), displaySink);
        };
    }

    /** The graph on block displays, with contacts on an opponent and a camera. */
    private IntConsumer fight(int lookahead) {
        GraphPlayer player = new GraphPlayer(graph);
        Displays displays = new Displays(file.parts(), Displays.Kind.BLOCK, Displays.DEFAULT_TOLERANCE, lookahead);
        Placement placement = new Placement();
        Body body = new Body(player);
        Body opponent = new Body(new GraphPlayer(graph));
        opponent.place(new Placement().set(0, 0, 0.9, 180));
        Body.Contacts contacts = (striker, target, fraction, point) -> {};
        OrbitCamera camera = new OrbitCamera();
        return tick -> {
            step(player, tick);
            displays.tick(player.pose(), displaySink);
            body.place(placement);
            body.strike(opponent, contacts);
            camera.update(0, 1.62, 0, tick, 20, 4);
        };
    }

    private IntConsumer stands() {
        GraphPlayer player = new GraphPlayer(graph);
        ArmorStands stands = new ArmorStands(file.parts());
        Placement placement = new Placement();
        return tick -> {
            step(player, tick);
            stands.tick(player.pose(), placement, standSink);
        };
    }
}
