import animc.AnimcFile;
import animc.ArmorStands;
import animc.ClipPlayer;
import animc.Displays;
import animc.GraphPlayer;
import animc.Part;
import animc.Placement;
import animc.Pose;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * {@code Updates FILE CLIP TICKS KIND LOOKAHEAD [NODE,MATRIX...]} prints what is sent on each tick. CLIP may also be
 * {@code graph} or {@code rest}, and KIND is {@code BLOCK}, {@code ITEM} or {@code STAND}.
 */
final class Updates {
    private Updates() {}

    public static void main(String[] arguments) throws IOException {
        AnimcFile file = AnimcFile.read(Path.of(arguments[0]));
        List<Part> given = Stream.of(arguments).skip(5).map(Updates::item).toList();
        List<Part> parts = given.isEmpty() ? file.parts() : given;
        boolean onStands = arguments[3].equals("STAND");
        Displays.Kind kind = onStands ? Displays.Kind.ITEM : Displays.Kind.valueOf(arguments[3]);
        Displays displays = new Displays(parts, kind, Displays.DEFAULT_TOLERANCE, Integer.parseInt(arguments[4]));
        ArmorStands stands = new ArmorStands(parts);
        Placement placement = new Placement().set(100.5, 64, -20.25, 30);

        GraphPlayer graph = arguments[1].equals("graph") ? new GraphPlayer(file.graph().orElseThrow()) : null;
        ClipPlayer player = new ClipPlayer(file.rig());
        if (graph == null && !arguments[1].equals("rest")) {
            player.play(file.clip(arguments[1]));
        }
        List<Object> ticks = new ArrayList<>();
        for (int tick = 0; tick < Integer.parseInt(arguments[2]); tick++) {
            List<Object> events = new ArrayList<>();
            List<Object> sent = new ArrayList<>();
            double seconds = tick == 0 ? 0 : 0.05;
            player.advance(seconds, event -> events.add(List.of(event.payload(), event.locator())));
            if (graph != null) {
                graph.advance(seconds);
            }
            Pose pose = graph == null ? player.pose() : graph.pose();
            if (onStands) {
                stands.tick(pose, placement, (part, position, head, visible) ->
                        sent.add(List.of(part, position.clone(), head.clone(), visible)));
            } else {
                displays.tick(pose, (part, translation, left, scale, right, duration) -> sent.add(
                        List.of(part, duration, translation.clone(), left.clone(), scale.clone(), right.clone())));
            }
            ticks.add(Map.of("sent", sent, "events", events, "ended", player.hasEnded()));
        }
        System.out.println(Json.of(ticks));
    }

    private static Part item(String text) {
        String[] numbers = text.split(",");
        double[] matrix = Stream.of(numbers).skip(1).mapToDouble(Double::parseDouble).toArray();
        return Part.ofItem(Integer.parseInt(numbers[0]), matrix);
    }
}
