import animc.AnimcFile;
import animc.Body;
import animc.Clip;
import animc.Event;
import animc.Graph;
import animc.GraphPlayer;
import animc.Placement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** {@code Trace FILE TIMELINE FPS X Y Z} prints the ticks that {@code animc blend --trace} does. */
final class Trace {
    private Trace() {}

    public static void main(String[] arguments) throws IOException {
        AnimcFile file = AnimcFile.read(Path.of(arguments[0]));
        Graph graph = file.graph().orElseThrow();
        Timeline timeline = new Timeline(Path.of(arguments[1]), graph, Double.parseDouble(arguments[2]));
        double[] spot = List.of(arguments).subList(3, 6).stream().mapToDouble(Double::parseDouble).toArray();
        double facingOrigin = Math.toDegrees(Math.atan2(spot[0], -spot[2]));
        GraphPlayer player = new GraphPlayer(graph);
        GraphPlayer twin = new GraphPlayer(graph);
        Body body = new Body(player);
        Body twinBody = new Body(twin);

        List<Object> ticks = new ArrayList<>();
        for (int tick = 0; tick < timeline.ticks(); tick++) {
            List<Object> signals = new ArrayList<>();
            timeline.apply(tick, player);
            player.advance(timeline.step(tick), recorder(file, signals));
            twin.advance(timeline.step(tick));
            body.place(new Placement());
            twinBody.place(new Placement().set(spot[0], spot[1], spot[2], facingOrigin));

            List<Object> contacts = new ArrayList<>();
            body.strike(twinBody, (striker, zone, fraction, point) -> contacts.add(Map.of(
                    "striker", graph.zones().indexOf(striker),
                    "zone", graph.zones().indexOf(zone),
                    "fraction", fraction,
                    "point", point.clone(),
                    "damage", striker.damage() * zone.damage())));
            double[][] pose = new double[file.rig().size()][10];
            IntStream.range(0, pose.length).forEach(node -> player.pose().getLocal(node, pose[node]));
            ticks.add(Map.of(
                    "states", IntStream.range(0, graph.layers().size()).map(player::state).toArray(),
                    "signals", signals,
                    "pose", pose,
                    "visible", IntStream.range(0, pose.length).mapToObj(player.pose()::isVisible).toList(),
                    "contacts", contacts));
        }
        System.out.println(Json.of(ticks));
    }

    private static GraphPlayer.Listener recorder(AnimcFile file, List<Object> signals) {
        return new GraphPlayer.Listener() {
            @Override
            public void entered(int layer, int state) {
                signals.add(Map.of("layer", layer, "entered", state));
            }

            @Override
            public void event(int layer, Clip clip, Event event) {
                int index = file.clips().indexOf(clip);
                signals.add(Map.of("layer", layer, "clip", index, "kind", event.kind(), "payload", event.payload()));
            }
        };
    }
}
