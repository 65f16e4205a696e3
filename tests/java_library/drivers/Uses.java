import animc.AnimcFile;
import animc.ClipPlayer;
import animc.OrbitCamera;
import animc.Placement;
import animc.Pose;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** {@code Uses FILE} prints what the camera, a fade and some mistakes give. The file has the clips up and away. */
final class Uses {
    private Uses() {}

    public static void main(String[] arguments) throws IOException {
        AnimcFile file = AnimcFile.read(Path.of(arguments[0]));
        Pose foreign = new Pose(AnimcFile.read(Path.of(arguments[0])).rig());
        System.out.println(Json.of(Map.of(
                "free", view(new OrbitCamera()),
                "walled", view(new OrbitCamera((x, y, z, dx, dy, dz, limit) -> (11 - x) / dx)),
                "buried", view(new OrbitCamera((x, y, z, dx, dy, dz, limit) -> 0)),
                "fade", fade(file),
                "no clip", failure(() -> file.clip("down")),
                "foreign pose", failure(() -> file.clip("up").sample(0, foreign)))));
    }

    private static double[] view(OrbitCamera camera) {
        camera.update(10, 65, -3, 120, 25, 4);
        return new double[] {camera.x(), camera.y(), camera.z(), camera.yaw(), camera.pitch(), camera.seatY()};
    }

    /** Where node 0 is on each tick of a fade from the end of one clip into another, and after a stop. */
    private static List<double[]> fade(AnimcFile file) {
        ClipPlayer player = new ClipPlayer(file.rig());
        player.play(file.clip("up"));
        player.advance(100);
        player.play(file.clip("away"), false, 0.2);
        List<double[]> places = new ArrayList<>();
        for (int tick = 0; tick < 7; tick++) {
            if (tick == 6) {
                player.stop();
            }
            places.add(new double[3]);
            new Placement().set(10, 0, 0, 90).locate(player.pose(), 0, places.get(tick));
            player.advance(Double.NaN);
            player.advance(0.05);
        }
        return places;
    }

    private static String failure(Runnable mistake) {
        try {
            mistake.run();
            return "";
        } catch (RuntimeException e) {
            return e.toString();
        }
    }
}
