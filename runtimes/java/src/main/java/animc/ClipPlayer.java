package animc;

import java.util.function.Consumer;

/** Plays one clip at a time on one character. It allocates nothing, and is not safe for use by several threads. */
public final class ClipPlayer {
    /** Keeps the rounding of a sum of steps from putting off an event or the end by a tick. */
    private static final double SLACK = 1e-6;
    private static final Consumer<Event> DEAF = event -> {};

    private final Pose pose;
    /** The pose that showed when the clip was started. */
    private final Pose origin;
    private Clip clip;
    private boolean loops;
    private double fade;
    private double time;
    /** The time of play up to which events have been reported. */
    private double heard;

    /**
     * Makes one that shows the rest pose.
     *
     * @param rig the rig of the file whose clips it will play
     */
    public ClipPlayer(Rig rig) {
        pose = new Pose(rig);
        origin = new Pose(rig);
    }

    /**
     * Starts a clip at once, in its own loop mode.
     *
     * @param clip the clip
     */
    public void play(Clip clip) {
        play(clip, clip.looping() == Clip.Looping.LOOP, 0);
    }

    /**
     * Starts a clip.
     *
     * @param clip the clip
     * @param loops whether it starts again at its end; if not, its last pose stays
     * @param fade the seconds over which it takes over from the pose that shows now
     */
    public void play(Clip clip, boolean loops, double fade) {
        origin.set(pose);
        origin.forgetJumps();
        clip.sample(0, pose);
        this.clip = clip;
        this.loops = loops;
        this.fade = Clip.step(fade);
        time = heard = 0;
        fadeIn();
    }

    /** Returns to the rest pose. */
    public void stop() {
        clip = null;
        time = 0;
        pose.rest();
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
     * Lets time pass.
     *
     * @param seconds 0.05 for a tick; counts as 0 if it is negative or not finite
     * @param listener hears of the events that the new pose has reached. It may start another clip
     */
    public void advance(double seconds, Consumer<Event> listener) {
        if (clip == null) {
            return;
        }
        double before = shown();
        time += Clip.step(seconds);
        double now = shown();
        clip.sample(now, pose);
        clip.markJumps(before, now, pose);
        fadeIn();
        double from = heard;
        heard = time + SLACK;
        clip.eventsBetween(from, heard, loops, listener);
    }

    private double shown() {
        return loops ? Math.max(0, clip.wrap(time + SLACK, true) - SLACK) : clip.wrap(time, false);
    }

    private void fadeIn() {
        if (time < fade) {
            pose.blend(origin, 1 - time / fade, null);
        }
    }

    /** {@return the pose; it is always the same object, filled again by each step} */
    public Pose pose() {
        return pose;
    }

    /** {@return the seconds since the clip was started} */
    public double time() {
        return time;
    }

    /** {@return whether no clip plays, or one that does not loop has reached its end} */
    public boolean hasEnded() {
        return clip == null || (!loops && time + SLACK >= clip.duration());
    }
}
