package animc;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** A character's parameters, layers of state machines and zones, from {@code animc build}. Threads may share it. */
public final class Graph {
    /**
     * An input of the state machines.
     *
     * @param name its name
     * @param min the least value
     * @param max the greatest value
     * @param initial the value that a new player has
     * @param choices the names of the values 0, 1, 2 and so on, if it has any
     */
    public record Parameter(String name, double min, double max, double initial, List<String> choices) {}

    /** A fixed number, or the parameter of that index if it is not negative. */
    record Value(double fixed, int parameter) {
        double of(double[] parameters) {
            return parameter < 0 ? fixed : parameters[parameter];
        }
    }

    /** The mask may be null. */
    record Weighting(Value value, double[] mask) {
        double weight(double[] parameters) {
            return Matrices.clamp(value.of(parameters), 0, 1);
        }
    }

    sealed interface Tree {}

    record Below() implements Tree {}

    /** Clips at rising positions of a value; a lone clip is a leaf of one. {@code index} counts the state's leaves. */
    record Leaf(int index, Value value, double[] positions, Clip[] clips, boolean loops) implements Tree {}

    record Blend(Weighting weighting, Tree from, Tree to) implements Tree {}

    /** With no reference clip, the motion is taken against the rest pose. */
    record Add(Weighting weighting, Clip reference, double seconds, Tree base, Tree motion) implements Tree {}

    @FunctionalInterface
    interface Condition {
        boolean holds(double[] parameters, boolean ended);
    }

    record State(String name, Tree tree, Leaf[] leaves) {}

    record Transition(int[] from, int to, double fade, Condition when) {
        boolean leaves(int state) {
            for (int listed : from) {
                if (listed == state) {
                    return true;
                }
            }
            return from.length == 0 && state != to;
        }
    }

    record Layer(String name, Weighting weighting, List<State> states, List<Transition> transitions) {}

    final Rig rig;
    final List<Layer> layers;
    private final List<Parameter> parameters;
    private final List<Zone> zones;
    /** Players share the poses that they mix in, so that those stay in the processor's cache. */
    private final Deque<Pose[]> spareScratch = new ArrayDeque<>();

    Graph(Rig rig, List<Parameter> parameters, List<Layer> layers, List<Zone> zones) {
        this.rig = rig;
        this.parameters = parameters;
        this.layers = layers;
        this.zones = zones;
    }

    Pose[] borrowScratch() {
        synchronized (spareScratch) {
            if (!spareScratch.isEmpty()) {
                return spareScratch.pop();
            }
        }
        var states = layers.stream().flatMap(layer -> layer.states().stream());
        Pose[] scratch = new Pose[1 + states.mapToInt(state -> Machine.levels(state.tree())).max().orElse(0)];
        Arrays.setAll(scratch, level -> new Pose(rig));
        return scratch;
    }

    void returnScratch(Pose[] scratch) {
        synchronized (spareScratch) {
            spareScratch.push(scratch);
        }
    }

    /** {@return the parameters, by index} */
    public List<Parameter> parameters() {
        return parameters;
    }

    /**
     * Finds a parameter.
     *
     * @param name its name
     * @return its index
     * @throws java.util.NoSuchElementException if there is none; the message lists those that there are
     */
    public int parameter(String name) {
        return Names.find(parameters.stream().map(Parameter::name).toList(), name, "parameter");
    }

    /** {@return the names of the layers, by index} */
    public List<String> layers() {
        return layers.stream().map(Layer::name).toList();
    }

    /**
     * Lists a layer's states.
     *
     * @param layer the layer's index
     * @return their names, by index
     */
    public List<String> states(int layer) {
        return layers.get(layer).states().stream().map(State::name).toList();
    }

    /** {@return the zones that strike and those that are struck} */
    public List<Zone> zones() {
        return zones;
    }
}
