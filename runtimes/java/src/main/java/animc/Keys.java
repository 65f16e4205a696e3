package animc;

/** The values of one track, one after another. Tracks of one group share the very same array of times. */
record Keys(double[] times, boolean stepped, double[] values) {}
