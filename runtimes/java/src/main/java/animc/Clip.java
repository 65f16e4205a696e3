package animc;

import java.util.List;
import java.util.function.Consumer;

/** One animation of a file. Its times are seconds from its start. It is immutable, and its methods allocate nothing. */
public final class Clip {
    /** What the source says should happen at a clip's end. */
    public enum Looping {
        /** It is over. */
        ONCE,
        /** It starts again. */
        LOOP,
        /** Its last pose stays. */
        HOLD
    }

    final Group[] groups;
    private final Rig rig;
    private final String name;
    private final Meta.ClipRecord record;

    Clip(Rig rig, String name, Meta.ClipRecord record, Group[] groups) {
        this.rig = rig;
        this.name = name;
        this.record = record;
        this.groups = groups;
    }

    /** {@return its name in the source, which may be empty or repeated} */
    public String name() {
        return name;
    }

    /** {@return how many seconds it lasts} */
    public double duration() {
        return record.duration();
    }

    /** {@return its loop mode} */
    public Looping looping() {
        return record.looping();
    }

    /** {@return its events, in order} */
    public List<Event> events() {
        return record.events();
    }

    /**
     * Fills a pose. What the clip does not move is at rest.
     *
     * @param seconds is clamped to the clip; see {@link #wrap}
     * @param pose one of this file's rig
     */
    public void sample(double seconds, Pose pose) {
        pose.requireRig(rig);
        pose.rest();
        double time = record.start() + (seconds > 0 ? Math.min(seconds, duration()) : 0);
        for (Group group : groups) {
            group.sample(time, pose);
        }
    }

    /**
     * Follows the clip's loop mode.
     *
     * @param seconds how long it has played
     * @return the time in the clip that shows then
     */
    public double wrap(double seconds) {
        return wrap(seconds, looping() == Looping.LOOP);
    }

    /**
     * Reports the events of a span of play, once for each pass of a loop.
     *
     * @param from how long it has played when the span begins
     * @param to the same at its end, which is not included
     * @param listener hears of each, in order
     */
    public void eventsBetween(double from, double to, Consumer<Event> listener) {
        eventsBetween(from, to, looping() == Looping.LOOP, listener);
    }

    double wrap(double seconds, boolean loops) {
        boolean wraps = loops && duration() > Group.LEAD;
        return wraps ? seconds - Math.floor(seconds / duration()) * duration() : Matrices.clamp(seconds, 0, duration());
    }

    void eventsBetween(double from, double to, boolean loops, Consumer<Event> listener) {
        List<Event> events = events();
        if (events.isEmpty() || !Double.isFinite(to - from)) {
            return;
        }
        boolean wraps = loops && duration() > Group.LEAD;
        // An event at the very end of a pass falls on the start of the next.
        long first = wraps ? (long) Math.max(0, Math.floor(from / duration()) - 1) : 0;
        long last = wraps ? (long) Math.min(Math.floor(to / duration()), Long.MAX_VALUE / 2) : 0;
        for (long pass = first; pass <= last; pass++) {
            for (int next = 0; next < events.size(); next++) {
                double at = pass * duration() + events.get(next).time();
                if (from <= at && at < to) {
                    listener.accept(events.get(next));
                }
            }
        }
    }

    /** Marks in a pose the nodes that jump between two times in the clip. A {@code to} that is less has wrapped. */
    void markJumps(double from, double to, Pose pose) {
        double start = record.start();
        for (Group group : groups) {
            if (to >= from) {
                group.markJumps(start + from, start + to, pose);
            } else {
                group.markJumps(start + from, start + duration(), pose);
                group.markSeam(pose);
                group.markJumps(start, start + to, pose);
            }
        }
    }

    /** Whether a graph loops it. */
    boolean repeats() {
        return looping() == Looping.LOOP && duration() > 0;
    }

    /** The seconds by which a player goes on when it is asked for these. */
    static double step(double seconds) {
        return seconds > 0 && Double.isFinite(seconds) ? Math.min(seconds, Wire.MAX_SECONDS) : 0;
    }
}
