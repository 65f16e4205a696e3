package animc;

import animc.Graph.Condition;
import animc.Graph.Layer;
import animc.Graph.Leaf;
import animc.Graph.Parameter;
import animc.Graph.State;
import animc.Graph.Transition;
import animc.Graph.Tree;
import animc.Graph.Value;
import animc.Graph.Weighting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads the section {@code GRPH}, as docs/internals/graph-section.md specifies it. */
final class GraphReader {
    private static final int VERSION = 1;
    private static final int MAX_BYTES = 4 << 20;
    private static final int MAX_PARAMETERS = 1024;
    private static final int MAX_LAYERS = 64;
    private static final int MAX_STATES = 1024;
    private static final int MAX_ZONES = 256;
    private static final int MAX_LEAVES = 256;
    private static final int MAX_DEPTH = 16;

    private final Wire wire;
    private final Rig rig;
    private final List<Clip> clips;
    private List<Parameter> parameters;
    private List<Layer> layers;
    /** How many nodes the tree or condition that is being read still has. */
    private int nodesLeft;

    GraphReader(Wire wire, Rig rig, List<Clip> clips) {
        this.wire = wire;
        this.rig = rig;
        this.clips = clips;
    }

    Graph read() throws AnimcException {
        AnimcException.require(wire.remaining() <= MAX_BYTES, "the graph is too large");
        int version = wire.u8();
        if (version != VERSION) {
            throw AnimcException.tooNew("the graph has version " + version);
        }
        parameters = wire.list(MAX_PARAMETERS, "the number of parameters", this::parameter);
        layers = wire.list(MAX_LAYERS, "the number of layers", this::layer);
        List<Zone> zones = wire.list(MAX_ZONES, "the number of zones", this::zone);
        wire.end();
        return new Graph(rig, parameters, layers, zones);
    }

    private <T> List<T> list(Wire.Item<T> item) throws AnimcException {
        return wire.list(MAX_BYTES, "the length of a list", item);
    }

    private Parameter parameter() throws AnimcException {
        String name = wire.string();
        double min = wire.f64();
        double max = wire.f64();
        return new Parameter(name, min, max, wire.within(min, max), list(wire::string));
    }

    private Value value() throws AnimcException {
        return wire.below(2, "a value's kind") == 0 ? new Value(wire.f64(), -1) : parameterValue();
    }

    private Value parameterValue() throws AnimcException {
        return new Value(0, wire.below(parameters.size(), "a parameter"));
    }

    private Clip clip() throws AnimcException {
        return clips.get(wire.below(clips.size(), "a clip"));
    }

    private Weighting weighting() throws AnimcException {
        Value value = value();
        if (!wire.bool()) {
            return new Weighting(value, null);
        }
        double[] mask = list(() -> wire.within(0, 1)).stream().mapToDouble(weight -> weight).toArray();
        AnimcException.require(mask.length == rig.size(), "a mask does not fit the rig");
        return new Weighting(value, mask);
    }

    private Layer layer() throws AnimcException {
        String name = wire.string();
        Weighting weighting = weighting();
        List<State> states = wire.list(MAX_STATES, "the number of states", this::state);
        AnimcException.require(!states.isEmpty(), "a layer has no state");
        return new Layer(name, weighting, states, list(() -> transition(states.size())));
    }

    private State state() throws AnimcException {
        String name = wire.string();
        List<Leaf> leaves = new ArrayList<>();
        Tree tree = prefixOrder(() -> tree(leaves, 1));
        return new State(name, tree, leaves.toArray(Leaf[]::new));
    }

    private <T> T prefixOrder(Wire.Item<T> root) throws AnimcException {
        nodesLeft = wire.count(MAX_BYTES, "the size of a tree");
        T tree = root.read();
        AnimcException.require(nodesLeft == 0, "a tree has nodes left over");
        return tree;
    }

    private int nodeKind(int depth) throws AnimcException {
        AnimcException.require(--nodesLeft >= 0 && depth <= MAX_DEPTH, "a tree lacks nodes or is too deep");
        return wire.below(5, "a node's kind");
    }

    private Tree tree(List<Leaf> leaves, int depth) throws AnimcException {
        return switch (nodeKind(depth)) {
            case 0 -> new Graph.Below();
            case 1 -> leaf(leaves, new Value(0, -1), new double[1], clip());
            case 2 -> byParameter(leaves);
            case 3 -> new Graph.Blend(weighting(), tree(leaves, depth + 1), tree(leaves, depth + 1));
            default -> {
                Weighting weighting = weighting();
                Clip reference = wire.bool() ? clip() : null;
                double seconds = reference == null ? 0 : wire.within(0, Wire.MAX_SECONDS);
                yield new Graph.Add(weighting, reference, seconds, tree(leaves, depth + 1), tree(leaves, depth + 1));
            }
        };
    }

    private Leaf byParameter(List<Leaf> leaves) throws AnimcException {
        Value value = parameterValue();
        double[] positions = new double[wire.count(wire.remaining() / Double.BYTES, "the number of points")];
        AnimcException.require(positions.length > 0, "a blend has no point");
        Clip[] played = new Clip[positions.length];
        for (int point = 0; point < positions.length; point++) {
            positions[point] = wire.f64();
            played[point] = clip();
            AnimcException.require(point == 0 || positions[point] > positions[point - 1], "positions do not rise");
        }
        return leaf(leaves, value, positions, played);
    }

    private static Leaf leaf(List<Leaf> leaves, Value value, double[] positions, Clip... played) throws AnimcException {
        AnimcException.require(leaves.size() < MAX_LEAVES, "a tree has too many leaves");
        Leaf leaf = new Leaf(leaves.size(), value, positions, played, Arrays.stream(played).anyMatch(Clip::repeats));
        leaves.add(leaf);
        return leaf;
    }

    private Transition transition(int states) throws AnimcException {
        int[] from = list(() -> wire.below(states, "a state")).stream().mapToInt(state -> state).toArray();
        int to = wire.below(states, "a state");
        return new Transition(from, to, wire.within(0, Wire.MAX_SECONDS), prefixOrder(() -> condition(1)));
    }

    private Condition condition(int depth) throws AnimcException {
        int kind = nodeKind(depth);
        if (kind == 0) {
            return (values, ended) -> ended;
        } else if (kind == 1) {
            return comparison(value(), wire.u8(), value());
        } else if (kind == 2) {
            Condition inner = condition(depth + 1);
            return (values, ended) -> !inner.holds(values, ended);
        }
        Condition[] inputs = list(() -> condition(depth + 1)).toArray(Condition[]::new);
        boolean decisive = kind == 4;
        return (values, ended) -> {
            for (Condition input : inputs) {
                if (input.holds(values, ended) == decisive) {
                    return decisive;
                }
            }
            return !decisive;
        };
    }

    private static Condition comparison(Value left, int how, Value right) throws AnimcException {
        return switch (how) {
            case 0 -> (values, ended) -> left.of(values) < right.of(values);
            case 1 -> (values, ended) -> left.of(values) <= right.of(values);
            case 2 -> (values, ended) -> left.of(values) == right.of(values);
            case 3 -> (values, ended) -> left.of(values) != right.of(values);
            case 4 -> (values, ended) -> left.of(values) >= right.of(values);
            case 5 -> (values, ended) -> left.of(values) > right.of(values);
            default -> throw AnimcException.damaged("a comparison is unknown");
        };
    }

    private Zone zone() throws AnimcException {
        String name = wire.string();
        boolean strikes = wire.bool();
        int node = wire.below(rig.size(), "a zone's node");
        double[] ends = {wire.f64(), wire.f64(), wire.f64(), wire.f64(), wire.f64(), wire.f64()};
        double radius = wire.within(0, Wire.MAX_MAGNITUDE);
        double damage = wire.f64();
        List<int[]> states = list(() -> {
            int layer = wire.below(layers.size(), "a layer");
            return new int[] {layer, wire.below(layers.get(layer).states().size(), "a state")};
        });
        return new Zone(name, strikes, node, ends, radius, damage, states.toArray(int[][]::new));
    }
}
