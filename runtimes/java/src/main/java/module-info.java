/** Plays {@code .animc} files on Minecraft's display entities and armor stands. */
module animc {
    exports animc;
}
