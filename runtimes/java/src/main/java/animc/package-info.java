/**
 * Plays {@code .animc} files in a server plugin or a mod.
 *
 * <p>{@link animc.AnimcFile} reads a file, which any number of characters and threads may share. Each character has a
 * {@link animc.ClipPlayer} or a {@link animc.GraphPlayer}, which gives a {@link animc.Pose} on every tick.
 * {@link animc.Displays} or {@link animc.ArmorStands} turn poses into updates of entities.
 */
package animc;
