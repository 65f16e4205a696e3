package animc;

/** The order in which a group's frames are coded, from coarse to fine, and the known frames around each. */
final class Visits {
    /** By visit. */
    final int[] frames;
    /** By frame. */
    final int[] visits;
    /** Four frames for each visit. */
    private final int[] neighbours;

    Visits(int count) {
        frames = new int[count];
        visits = new int[count];
        neighbours = new int[4 * count];
        if (count < 2) {
            return;
        }
        int last = count - 1;
        frames[1] = last;
        visits[last] = 1;
        // The visited frames are a linked list, whose ends link to themselves.
        int[] before = new int[count];
        int[] after = new int[count];
        after[0] = after[last] = last;
        // A gap is known by its left end. It is not split until it leaves the queue.
        int[] queue = new int[2 * count];
        for (int head = 0, tail = 1, visit = 2; head < tail; head++) {
            int left = queue[head];
            int right = after[left];
            if (right - left > 1) {
                int frame = (left + right) / 2;
                frames[visit] = frame;
                visits[frame] = visit;
                System.arraycopy(new int[] {before[left], left, right, after[right]}, 0, neighbours, 4 * visit++, 4);
                after[left] = before[right] = frame;
                before[frame] = left;
                after[frame] = right;
                queue[tail++] = left;
                queue[tail++] = frame;
            }
        }
    }

    /** The frame that is a visit's neighbour number {@code which}, from 0 to 3. */
    int neighbour(int visit, int which) {
        return neighbours[4 * visit + which];
    }
}
