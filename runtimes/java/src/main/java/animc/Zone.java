package animc;

/** A sphere or a capsule on a node, which strikes or can be struck. */
public final class Zone {
    private final String name;
    private final boolean strikes;
    private final double damage;
    final int node;
    /** Two points in the node's space. */
    final double[] ends;
    final double radius;
    /** Pairs of a layer and a state. With none, the zone is always on. */
    private final int[][] states;

    Zone(String name, boolean strikes, int node, double[] ends, double radius, double damage, int[][] states) {
        this.name = name;
        this.strikes = strikes;
        this.node = node;
        this.ends = ends;
        this.radius = radius;
        this.damage = damage;
        this.states = states;
    }

    /** {@return its name} */
    public String name() {
        return name;
    }

    /** {@return whether it strikes, as a fist does, or is struck} */
    public boolean strikes() {
        return strikes;
    }

    /** {@return the damage of a striker, or the factor on it of a zone that is struck} */
    public double damage() {
        return damage;
    }

    boolean isOn(GraphPlayer player) {
        for (int[] pair : states) {
            if (player.state(pair[0]) == pair[1]) {
                return true;
            }
        }
        return states.length == 0;
    }
}
