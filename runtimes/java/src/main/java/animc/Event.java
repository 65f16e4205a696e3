package animc;

/**
 * Something that happens at one moment of a clip.
 *
 * @param time seconds from the clip's start
 * @param kind what it is
 * @param payload the marker's name, the id of the sound or particle, or the Molang text
 * @param locator the index of the node at which it happens, or of the camera that is cut to; -1 if there is none
 */
public record Event(double time, Kind kind, String payload, int locator) {
    /** The kinds of event. */
    public enum Kind {
        /** A named moment. */
        MARKER,
        /** A sound. */
        SOUND,
        /** A particle effect. */
        PARTICLE,
        /** A script for Bedrock. */
        MOLANG,
        /** A cut to another camera. */
        CAMERA
    }
}
