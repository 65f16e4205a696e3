package animc;

import animc.Graph.Leaf;
import animc.Graph.Transition;
import animc.Graph.Tree;
import java.util.Arrays;
import java.util.List;

/** The state machine of one layer, as docs/internals/graph-section.md specifies it. */
final class Machine {
    /** Makes clips end on the same tick in every runtime, however it rounds. */
    private static final double SLACK = 1e-4;
    private static final double SHORTEST = 1e-3;
    private static final int MAX_ENTRIES = 8;
    /** How many passes of a loop report their events in one step. */
    private static final int MAX_LAPS = 8;

    /** A state that plays, or that a later one is still fading over. */
    private static final class Entry {
        int state;
        double fade;
        double elapsed;
        final double[] phases;
        /** The phases before the last step. */
        final double[] lastPhases;

        Entry(int leaves) {
            phases = new double[leaves];
            lastPhases = new double[leaves];
        }
    }

    private final int index;
    private final Graph.Layer layer;
    private final double[] parameters;
    private final Entry[] entries = new Entry[MAX_ENTRIES];
    private int count = 1;

    // What the leaf that was last looked at plays: one clip, blended by a fraction towards another.
    private Clip first;
    private Clip second;
    private double fraction;

    Machine(int index, Graph.Layer layer, double[] parameters) {
        this.index = index;
        this.layer = layer;
        this.parameters = parameters;
        int leaves = layer.states().stream().mapToInt(state -> state.leaves().length).max().orElse(0);
        Arrays.setAll(entries, entry -> new Entry(leaves));
    }

    int state() {
        return entries[count - 1].state;
    }

    private Graph.State stateOf(Entry entry) {
        return layer.states().get(entry.state);
    }

    void announce(GraphPlayer.Listener listener) {
        listener.entered(index, state());
        report(entries[count - 1], -1, listener);
    }

    void advance(double seconds, GraphPlayer.Listener listener) {
        Entry current = entries[count - 1];
        report(current, seconds, listener);
        for (int entry = 0; entry < count; entry++) {
            for (Leaf leaf : stateOf(entries[entry]).leaves()) {
                entries[entry].lastPhases[leaf.index()] = entries[entry].phases[leaf.index()];
                entries[entry].phases[leaf.index()] += seconds / cycle(leaf);
            }
        }
        current.elapsed += seconds;
        if (current.elapsed + SLACK >= current.fade) {
            entries[count - 1] = entries[0];
            entries[0] = current;
            count = 1;
        }

        boolean ended = hasEnded(current);
        List<Transition> transitions = layer.transitions();
        for (int next = 0; next < transitions.size(); next++) {
            Transition transition = transitions.get(next);
            boolean hasRoom = count < MAX_ENTRIES || transition.fade() == 0;
            if (hasRoom && transition.leaves(current.state) && transition.when().holds(parameters, ended)) {
                enter(transition);
                announce(listener);
                return;
            }
        }
    }

    private void enter(Transition transition) {
        count = transition.fade() == 0 ? 1 : count + 1;
        Entry entry = entries[count - 1];
        entry.state = transition.to();
        entry.fade = transition.fade();
        entry.elapsed = 0;
        Arrays.fill(entry.phases, 0);
        Arrays.fill(entry.lastPhases, 0);
    }

    private boolean hasEnded(Entry entry) {
        boolean allLoop = true;
        boolean loopsDone = true;
        for (Leaf leaf : stateOf(entry).leaves()) {
            boolean done = entry.phases[leaf.index()] + SLACK >= 1;
            if (!done && !leaf.loops()) {
                return false;
            }
            allLoop &= leaf.loops();
            loopsDone &= done;
        }
        return loopsDone || !allLoop;
    }

    private void lookAt(Leaf leaf) {
        double value = leaf.value().of(parameters);
        double[] positions = leaf.positions();
        int passed = 0;
        while (passed < positions.length && positions[passed] <= value) {
            passed++;
        }
        int low = Math.max(passed - 1, 0);
        int high = Math.min(passed, positions.length - 1);
        first = leaf.clips()[low];
        second = leaf.clips()[high];
        fraction = low == high ? 0 : (value - positions[low]) / (positions[high] - positions[low]);
    }

    private double cycle(Leaf leaf) {
        lookAt(leaf);
        double a = first.duration();
        double b = second.duration();
        return Math.max(SHORTEST, a == 0 || b == 0 ? a + b : a + (b - a) * fraction);
    }

    /** Reports the events of the next {@code seconds}; or, if that is negative, those at the state's very start. */
    private void report(Entry entry, double seconds, GraphPlayer.Listener listener) {
        if (layer.weighting().weight(parameters) > 0) {
            report(stateOf(entry).tree(), entry, seconds, listener);
        }
    }

    private void report(Tree tree, Entry entry, double seconds, GraphPlayer.Listener listener) {
        if (tree instanceof Graph.Blend blend) {
            double weight = blend.weighting().weight(parameters);
            boolean masked = blend.weighting().mask() != null;
            if (masked || weight < 0.5) {
                report(blend.from(), entry, seconds, listener);
            }
            if (masked ? weight > 0 : weight >= 0.5) {
                report(blend.to(), entry, seconds, listener);
            }
        } else if (tree instanceof Graph.Add add) {
            report(add.base(), entry, seconds, listener);
            if (add.weighting().weight(parameters) > 0) {
                report(add.motion(), entry, seconds, listener);
            }
        } else if (tree instanceof Leaf leaf) {
            double phase = entry.phases[leaf.index()];
            double step = seconds / cycle(leaf);
            double low = seconds < 0 ? -1 : phase + SLACK;
            double high = seconds < 0 ? SLACK : phase + step + SLACK;
            reportLaps(fraction < 0.5 ? first : second, leaf.loops(), low, high, listener);
        }
    }

    private void reportLaps(Clip clip, boolean loops, double low, double high, GraphPlayer.Listener listener) {
        List<Event> events = clip.events();
        double firstLap = loops ? Math.max(0, Math.floor(low)) : 0;
        for (int lap = 0; lap < (loops ? MAX_LAPS : 1) && firstLap + lap <= high; lap++) {
            for (int next = 0; next < events.size(); next++) {
                Event event = events.get(next);
                double at = firstLap + lap + Matrices.clamp(event.time() / Math.max(clip.duration(), SHORTEST), 0, 1);
                if (low < at && at <= high) {
                    listener.event(index, clip, event);
                }
            }
        }
    }

    /** Mixes this layer into {@code pose}. */
    void apply(Pose pose, Pose[] scratch) {
        double weight = layer.weighting().weight(parameters);
        if (weight == 0 || (count == 1 && stateOf(entries[0]).tree() instanceof Graph.Below)) {
            return;
        }
        evaluate(stateOf(entries[0]).tree(), entries[0], pose, scratch, 0);
        for (int later = 1; later < count; later++) {
            Entry entry = entries[later];
            evaluate(stateOf(entry).tree(), entry, pose, scratch, 1);
            scratch[0].blend(scratch[1], entry.elapsed / entry.fade, null);
        }
        pose.blend(scratch[0], weight, layer.weighting().mask());
    }

    /** Leaves the tree's pose at {@code level} of the scratch poses, and may overwrite those above. */
    private void evaluate(Tree tree, Entry entry, Pose below, Pose[] scratch, int level) {
        Pose out = scratch[level];
        if (tree instanceof Graph.Blend blend) {
            evaluate(blend.from(), entry, below, scratch, level);
            double weight = blend.weighting().weight(parameters);
            if (weight > 0) {
                evaluate(blend.to(), entry, below, scratch, level + 1);
                out.blend(scratch[level + 1], weight, blend.weighting().mask());
            }
        } else if (tree instanceof Graph.Add add) {
            evaluate(add.base(), entry, below, scratch, level);
            double weight = add.weighting().weight(parameters);
            if (weight > 0) {
                evaluate(add.motion(), entry, below, scratch, level + 1);
                Pose reference = scratch[level + 2];
                if (add.reference() == null) {
                    reference.rest();
                } else {
                    add.reference().sample(add.seconds(), reference);
                }
                out.add(scratch[level + 1], reference, weight, add.weighting().mask());
            }
        } else if (tree instanceof Leaf leaf) {
            lookAt(leaf);
            sample(first, leaf, entry, out);
            if (fraction > 0) {
                sample(second, leaf, entry, scratch[level + 1]);
                out.blend(scratch[level + 1], fraction, null);
            }
        } else {
            out.set(below);
        }
    }

    private static void sample(Clip clip, Leaf leaf, Entry entry, Pose out) {
        double seconds = progress(leaf, entry.phases) * clip.duration();
        clip.sample(seconds, out);
        clip.markJumps(progress(leaf, entry.lastPhases) * clip.duration(), seconds, out);
    }

    private static double progress(Leaf leaf, double[] phases) {
        double phase = phases[leaf.index()];
        return leaf.loops() ? Math.max(0, phase - Math.floor(phase + SLACK)) : Math.min(phase, 1);
    }

    /** How many scratch poses {@link #evaluate} needs for a tree. */
    static int levels(Tree tree) {
        if (tree instanceof Graph.Blend blend) {
            return Math.max(levels(blend.from()), 1 + levels(blend.to()));
        } else if (tree instanceof Graph.Add add) {
            return Math.max(levels(add.base()), 1 + levels(add.motion()));
        }
        return 2;
    }
}
