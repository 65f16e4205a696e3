import animc.AnimcFile;
import animc.Clip;
import animc.Pose;
import animc.Rig;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * {@code Poses SAMPLES FILE...} samples what the Rust example {@code poses} does. The numbers of the nodes go to
 * FILE.poses as doubles, and the rest is printed as a line of JSON for each file.
 */
final class Poses {
    private Poses() {}

    public static void main(String[] arguments) throws IOException {
        int samples = Integer.parseInt(arguments[0]);
        for (String path : List.of(arguments).subList(1, arguments.length)) {
            var stream = new BufferedOutputStream(Files.newOutputStream(Path.of(path + ".poses")));
            try (var numbers = new DataOutputStream(stream)) {
                System.out.println(Json.of(play(AnimcFile.read(Path.of(path)), samples, numbers)));
            }
        }
    }

    private static Object play(AnimcFile file, int samples, DataOutputStream numbers) throws IOException {
        Rig rig = file.rig();
        Pose pose = new Pose(rig);
        List<Object> events = new ArrayList<>();
        List<Object> scalars = new ArrayList<>();
        int count = 0;
        for (Clip clip : file.clips()) {
            double step = clip.duration() / samples;
            for (int sample = 0; sample <= samples + 2; sample++) {
                int row = count++;
                double time = sample * step;
                clip.sample(clip.wrap(time), pose);
                for (int node = 0; node < rig.size(); node++) {
                    write(pose, node, numbers);
                    for (String name : rig.scalars(node)) {
                        scalars.add(List.of(row, node, name, pose.scalar(node, name)));
                    }
                }
                clip.eventsBetween(time, time + step, event -> events.add(List.of(row, event.time(), event.kind())));
            }
        }
        List<Object> nodes = new ArrayList<>();
        for (int node = 0; node < rig.size(); node++) {
            nodes.add(List.of(rig.name(node), rig.parent(node), rig.role(node)));
        }
        var clips = file.clips().stream().map(clip -> List.of(clip.name(), clip.duration(), clip.looping()));
        var parts = file.parts().stream().map(part -> List.of(part.node(), part.isBox(), part.color()));
        return Map.of(
                "nodes", nodes, "clips", clips.toList(), "parts", parts.toList(), "events", events, "scalars", scalars);
    }

    private static void write(Pose pose, int node, DataOutputStream out) throws IOException {
        double[] local = new double[10];
        double[] world = new double[12];
        pose.getLocal(node, local);
        pose.getWorld(node, world);
        for (double[] numbers : new double[][] {{pose.isVisible(node) ? 1 : 0}, local, world}) {
            for (double number : numbers) {
                out.writeDouble(number);
            }
        }
    }
}
