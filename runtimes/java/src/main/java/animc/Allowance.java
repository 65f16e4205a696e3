package animc;

/** The memory that one file may still ask for. The format bounds each stream, but a file may have thousands. */
final class Allowance {
    private long left = Runtime.getRuntime().maxMemory() / 2;

    void spend(long bytes) throws AnimcException {
        left -= bytes;
        if (left < 0) {
            throw new AnimcException("the .animc file would fill more than half of the heap when decoded; "
                    + "convert fewer clips with --clip, or give Java more with -Xmx");
        }
    }
}
