package animc;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The nodes of a file, by index. A parent comes before its children. Immutable. */
public final class Rig {
    /** What a node is for. */
    public enum Role {
        /** A bone that moves something. */
        BONE,
        /** An object of a scene. */
        OBJECT,
        /** A handle for the animator, such as an IK target. */
        CONTROL,
        /** A place to attach things to. */
        LOCATOR,
        /** A camera. It looks along its -Z, and its scalar {@code lens} is in millimetres. */
        CAMERA,
        /** A node that the converter added. */
        HELPER
    }

    private final List<String> names;
    private final int[] parents;
    private final Role[] roles;
    private final List<String> scalarNames;
    /** By node: from the name of each of its scalars to that one's place in a pose. */
    private final List<Map<String, Integer>> scalarSlots;

    final double[] restLocal;
    final boolean[] restVisible;
    final double[] restScalars;
    final int[] scalarNodes;

    Rig(Meta meta, double[] restLocal, List<Slot> slots) {
        names = meta.nodeNames;
        parents = meta.parents;
        roles = meta.roles;
        scalarNames = meta.scalarNames;
        this.restLocal = restLocal;
        restVisible = meta.visible;

        scalarSlots = names.stream().<Map<String, Integer>>map(name -> new HashMap<>()).toList();
        int count = 0;
        for (Meta.RestScalar scalar : meta.restScalars) {
            count += claim(scalar.node(), scalar.name(), count);
        }
        for (Slot slot : slots) {
            count += slot.property() < Slot.SCALARS ? 0 : claim(slot.node(), slot.property() - Slot.SCALARS, count);
        }
        scalarNodes = new int[count];
        for (int node = 0; node < size(); node++) {
            for (int place : scalarSlots.get(node).values()) {
                scalarNodes[place] = node;
            }
        }
        restScalars = new double[count];
        meta.restScalars.forEach(scalar -> restScalars[scalarSlot(scalar.node(), scalar.name())] = scalar.value());
    }

    /** Gives a scalar this place in a pose, unless it has one. Returns the number of places used up. */
    private int claim(int node, int name, int place) {
        return scalarSlots.get(node).putIfAbsent(scalarNames.get(name), place) == null ? 1 : 0;
    }

    /** {@return the number of nodes} */
    public int size() {
        return parents.length;
    }

    /**
     * Finds a node.
     *
     * @param name its name
     * @return the index of the first of that name
     * @throws java.util.NoSuchElementException if there is none; the message lists those that there are
     */
    public int node(String name) {
        return Names.find(names, name, "node");
    }

    /**
     * Gives a node's name.
     *
     * @param node the node's index
     * @return the name in the source, which may be empty or repeated
     */
    public String name(int node) {
        return names.get(node);
    }

    /**
     * Gives a node's parent.
     *
     * @param node the node's index
     * @return the parent's index, or -1 for a root
     */
    public int parent(int node) {
        return parents[node];
    }

    /**
     * Gives a node's role.
     *
     * @param node the node's index
     * @return what it is for
     */
    public Role role(int node) {
        return roles[node];
    }

    /**
     * Lists a node's scalars.
     *
     * @param node the node's index
     * @return the names that {@link Pose#scalar} has a value for, in order
     */
    public List<String> scalars(int node) {
        return scalarSlots.get(node).keySet().stream().sorted().toList();
    }

    int scalarSlot(int node, int name) {
        return scalarSlot(node, scalarNames.get(name));
    }

    /** -1 if the node has no such scalar. */
    int scalarSlot(int node, String name) {
        return scalarSlots.get(node).getOrDefault(name, -1);
    }
}
