package animc;

import java.util.Arrays;

/**
 * Runs the layers and state machines of one character. It allocates nothing after its first tick, and is not safe for
 * use by several threads.
 */
public final class GraphPlayer {
    /** Hears what happens during a step. */
    public interface Listener {
        /**
         * A layer has entered a state.
         *
         * @param layer the layer's index
         * @param state the state's index in it
         */
        default void entered(int layer, int state) {}

        /**
         * A clip has passed an event.
         *
         * @param layer the index of the layer that plays it
         * @param clip the clip
         * @param event the event
         */
        default void event(int layer, Clip clip, Event event) {}
    }

    private static final Listener DEAF = new Listener() {};

    final Graph graph;
    private final double[] parameters;
    private final Machine[] machines;
    private final Pose pose;
    private boolean started;
    private boolean posed;

    /**
     * Makes one that is in the first state of each layer.
     *
     * @param graph from {@link AnimcFile#graph}
     */
    public GraphPlayer(Graph graph) {
        this.graph = graph;
        parameters = graph.parameters().stream().mapToDouble(Graph.Parameter::initial).toArray();
        machines = new Machine[graph.layers.size()];
        Arrays.setAll(machines, layer -> new Machine(layer, graph.layers.get(layer), parameters));
        pose = new Pose(graph.rig);
    }

    /**
     * Sets a parameter.
     *
     * @param parameter its index, from {@link Graph#parameter}
     * @param value is clamped to the parameter's range; NaN is ignored
     */
    public void set(int parameter, double value) {
        Graph.Parameter range = graph.parameters().get(parameter);
        if (!Double.isNaN(value)) {
            parameters[parameter] = Matrices.clamp(value, range.min(), range.max());
            posed = false;
        }
    }

    /**
     * Gives a parameter.
     *
     * @param parameter its index
     * @return its value
     */
    public double get(int parameter) {
        return parameters[parameter];
    }

    /**
     * Gives a layer's current state.
     *
     * @param layer the layer's index
     * @return the index of the state that it is in, or is fading to
     */
    public int state(int layer) {
        return machines[layer].state();
    }

    /**
     * Lets time pass, with no one listening.
     *
     * @param seconds 0.05 for a tick
     */
    public void advance(double seconds) {
        advance(seconds, DEAF);
    }

    /**
     * Lets time pass. Each layer then takes at most one transition.
     *
     * @param seconds 0.05 for a tick; counts as 0 if it is negative or not finite
     * @param listener hears of states and events, layer by layer
     */
    public void advance(double seconds, Listener listener) {
        for (Machine machine : machines) {
            if (!started) {
                machine.announce(listener);
            }
            machine.advance(Clip.step(seconds), listener);
        }
        started = true;
        posed = false;
    }

    /** {@return the mixed pose; it is always the same object, filled again after a step or a change of a parameter} */
    public Pose pose() {
        if (!posed) {
            pose.rest();
            Pose[] scratch = graph.borrowScratch();
            for (Machine machine : machines) {
                machine.apply(pose, scratch);
            }
            graph.returnScratch(scratch);
            posed = true;
        }
        return pose;
    }
}
