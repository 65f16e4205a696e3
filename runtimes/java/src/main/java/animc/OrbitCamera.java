package animc;

/** A third-person camera that a player steers with their own look. It allocates nothing. */
public final class OrbitCamera {
    /** Tells the camera about the world's blocks. */
    @FunctionalInterface
    public interface Walls {
        /**
         * Casts a ray from the eye towards the camera.
         *
         * @param x the ray's start
         * @param y the ray's start
         * @param z the ray's start
         * @param dx its unit direction
         * @param dy its unit direction
         * @param dz its unit direction
         * @param limit how far to look
         * @return the distance to the first wall, or at least {@code limit} if there is none
         */
        double distance(double x, double y, double z, double dx, double dy, double dz, double limit);
    }

    /** How far the camera stays from a wall, so that its near plane does not cut into it. */
    private static final double WALL_GAP = 0.2;
    /** A player's eyes are 1.62 above their feet, and those 0.6 below their vehicle. */
    private static final double RIDER_EYE_HEIGHT = 1.02;

    private final Walls walls;
    private double x;
    private double y;
    private double z;
    private float yaw;
    private float pitch;

    /** Makes one that passes through walls. */
    public OrbitCamera() {
        this((x, y, z, dx, dy, dz, limit) -> limit);
    }

    /**
     * Makes one that stays in front of walls.
     *
     * @param walls is asked once in each {@link #update}
     */
    public OrbitCamera(Walls walls) {
        this.walls = walls;
    }

    /**
     * Places the camera behind a point, looking at it.
     *
     * @param eyeX the point, such as the eye of the player's character
     * @param eyeY the point
     * @param eyeZ the point
     * @param lookYaw the player's yaw in degrees: 0 looks along +Z and 90 along -X
     * @param lookPitch the player's pitch in degrees, positive downwards
     * @param distance how far behind the point, in blocks, where no wall is nearer
     */
    public void update(double eyeX, double eyeY, double eyeZ, float lookYaw, float lookPitch, double distance) {
        yaw = lookYaw;
        pitch = (float) Matrices.clamp(lookPitch, -90, 90);
        double level = Math.cos(Math.toRadians(pitch));
        double dx = level * Math.sin(Math.toRadians(yaw));
        double dy = Math.sin(Math.toRadians(pitch));
        double dz = -level * Math.cos(Math.toRadians(yaw));
        double free = walls.distance(eyeX, eyeY, eyeZ, dx, dy, dz, distance + WALL_GAP) - WALL_GAP;
        double reach = Math.max(0, free < distance ? free : distance);
        x = eyeX + dx * reach;
        y = eyeY + dy * reach;
        z = eyeZ + dz * reach;
    }

    /** {@return the camera's X} */
    public double x() {
        return x;
    }

    /** {@return the camera's Y} */
    public double y() {
        return y;
    }

    /** {@return the camera's Z} */
    public double z() {
        return z;
    }

    /** {@return the Y of an empty display that puts the eyes of the player who rides it at the camera} */
    public double seatY() {
        return y - RIDER_EYE_HEIGHT;
    }

    /** {@return the camera's yaw in degrees} */
    public float yaw() {
        return yaw;
    }

    /** {@return the camera's pitch in degrees} */
    public float pitch() {
        return pitch;
    }
}
