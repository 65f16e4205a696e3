import animc.Graph;
import animc.GraphPlayer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A script of parameters, as docs/internals/graph-section.md describes it. */
final class Timeline {
    private static final double SLACK = 1e-4;

    private record Change(int tick, int parameter, double value) {}

    private final List<Change> changes = new ArrayList<>();
    private final double rate;
    private int lastTick;

    Timeline(Path path, Graph graph, double rate) throws IOException {
        this.rate = rate;
        for (String line : Files.readAllLines(path)) {
            List<String> words = List.of(line.replaceAll("#.*", "").strip().split("\\s+"));
            if (words.get(0).isEmpty()) {
                continue;
            }
            lastTick = (int) Math.ceil((Double.parseDouble(words.get(0)) - SLACK) * rate);
            for (String word : words.subList(1, words.size())) {
                String[] sides = word.split("=");
                int parameter = graph.parameter(sides[0]);
                List<String> choices = graph.parameters().get(parameter).choices();
                int choice = (choices.isEmpty() ? List.of("false", "true") : choices).indexOf(sides[1]);
                changes.add(new Change(lastTick, parameter, choice < 0 ? Double.parseDouble(sides[1]) : choice));
            }
        }
    }

    int ticks() {
        return lastTick + 1;
    }

    double step(int tick) {
        return tick == 0 ? 0 : 1 / rate;
    }

    void apply(int tick, GraphPlayer player) {
        for (int index = 0; index < changes.size(); index++) {
            Change change = changes.get(index);
            if (change.tick() == tick) {
                player.set(change.parameter(), change.value());
            }
        }
    }
}
