package animc;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads one stream of the section {@code MOTN}: which slots have tracks, and the times of their groups. */
final class StreamReader {
    private static final int MAX_TRACKS = 524_288;
    private static final int MAX_CELLS = 16_000_000;
    /** About what a key, and a track apart from its keys, take while they are decoded. */
    private static final int KEY_BYTES = 48;
    private static final int TRACK_BYTES = 128;

    // What a clip does with a slot. At 0, it rests.
    private static final int MOVES = 1;
    private static final int BORROWS = 2;
    private static final int CONSTANT = 3;

    private record Played(int slot, Keys keys) {}

    private final RangeDecoder coder;
    private final Allowance memory;
    /** For each group, the slots of its tracks. */
    private final List<List<Integer>> groups = new ArrayList<>(List.of(new ArrayList<>()));
    private int tracks;
    private long cells;
    private double rate = 24;

    StreamReader(ByteBuffer bytes, Allowance memory) throws AnimcException {
        coder = new RangeDecoder(bytes);
        this.memory = memory;
    }

    /** The first half of the shared stream. */
    List<Slot> slots(Meta meta) throws AnimcException {
        int count = coder.atMost(Contexts.SLOT_COUNT, MAX_TRACKS, "the number of slots");
        memory.spend((long) count * TRACK_BYTES);
        int[][] last = new int[Slot.SCALARS + 1][3];
        Arrays.stream(last).forEach(rungs -> Arrays.fill(rungs, -32));
        List<Slot> slots = new ArrayList<>();
        for (int node = 0, lowest = 0; slots.size() < count; ) {
            int gap = coder.atMost(Contexts.SLOT_NODE, meta.nodeNames.size() - 1 - node, "a slot's node");
            node += gap;
            lowest = gap > 0 ? 0 : lowest;
            int above = Slot.SCALARS + meta.scalarNames.size() - 1 - lowest;
            int property = lowest + coder.atMost(Contexts.SLOT_PROPERTY.row(gap == 0 ? 1 : 0), above, "a property");
            lowest = property + 1;
            int usual = coder.unary(Contexts.SLOT_USUAL, CONSTANT);
            int[] rungs = last[Math.min(property, Slot.SCALARS)];
            for (int channel = 0, drift = 0; channel < Slot.channels(property); channel++) {
                int rung = coder.rung(Contexts.SLOT_STEP, rungs[channel] + drift);
                drift = rung - rungs[channel];
                rungs[channel] = rung;
            }
            slots.add(new Slot(node, property, usual, rungs.clone()));
        }
        return slots;
    }

    /** The second half of the shared stream: for each slot, the keys that clips may borrow. */
    List<List<Keys>> sharedKeys(Rig rig, List<Slot> slots) throws AnimcException {
        List<List<Keys>> shared = new ArrayList<>();
        for (int slot = 0; slot < slots.size(); slot++) {
            shared.add(new ArrayList<>());
            for (long left = coder.unsigned(Contexts.SHARED_COUNT); left > 0; left--) {
                addTrack(slot, coder.bit(Contexts.SHARED_MOVES, 0));
            }
        }
        readGroups(rig, slots).forEach(track -> shared.get(track.slot()).add(track.keys()));
        return shared;
    }

    /** A clip's stream. */
    Group[] clip(Rig rig, List<Slot> slots, List<List<Keys>> shared) throws AnimcException {
        int[] last = {0, MOVES, BORROWS, CONSTANT};
        List<Played> played = new ArrayList<>();
        for (int slot = 0; slot < slots.size(); slot++) {
            int usual = slots.get(slot).usual();
            int use = coder.unary(Contexts.USE.row(4 * usual + last[usual]), CONSTANT);
            last[usual] = use;
            if (use == BORROWS) {
                int from = slot - coder.atMost(Contexts.BORROW_SLOT, slot, "a borrowed slot");
                int index = coder.atMost(Contexts.BORROW_INDEX, shared.get(from).size() - 1, "a borrowed track");
                boolean isAlike = slots.get(from).property() == slots.get(slot).property();
                AnimcException.require(isAlike, "a borrowed track is of another property");
                memory.spend(TRACK_BYTES);
                played.add(new Played(slot, shared.get(from).get(index)));
            } else if (use != 0) {
                addTrack(slot, use == MOVES);
            }
        }
        played.addAll(readGroups(rig, slots));

        // Arrays are equal only to themselves, which is what is wanted here.
        Map<double[], List<Group.Track>> byTimes = new LinkedHashMap<>();
        for (Played track : played) {
            Slot slot = slots.get(track.slot());
            byTimes.computeIfAbsent(track.keys().times(), times -> new ArrayList<>())
                    .add(new Group.Track(slot, slot.place(rig), track.keys()));
        }
        return byTimes.values().stream().map(Group::new).toArray(Group[]::new);
    }

    private void addTrack(int slot, boolean moves) throws AnimcException {
        AnimcException.require(++tracks <= MAX_TRACKS, "a stream has too many tracks");
        memory.spend(TRACK_BYTES);
        int group = moves ? groups.size() - coder.atMost(Contexts.GROUP, groups.size() - 1, "a track's group") : 0;
        if (group == groups.size()) {
            groups.add(new ArrayList<>());
        }
        groups.get(group).add(slot);
    }

    private List<Played> readGroups(Rig rig, List<Slot> slots) throws AnimcException {
        List<Played> played = new ArrayList<>();
        for (int group = 0; group < groups.size(); group++) {
            List<Integer> members = groups.get(group);
            boolean stepped = group > 0 && GroupReader.isSecondMode(coder.unsigned(Contexts.GROUP_MODE));
            double[] times = group == 0 ? frames(1, members.size()) : times(members.size());
            double[][] values = new GroupReader(coder, times).read(rig, members.stream().map(slots::get).toList());
            for (int track = 0; track < values.length; track++) {
                played.add(new Played(members.get(track), new Keys(times, stepped, values[track])));
            }
        }
        return played;
    }

    /** Room for the times of a group, if the limits allow one of that size. */
    private double[] frames(int frames, int members) throws AnimcException {
        long size = (long) frames * (members + 3);
        cells += size;
        AnimcException.require(cells <= MAX_CELLS, "a stream has too many keys");
        memory.spend(size * KEY_BYTES);
        return new double[frames];
    }

    private double[] times(int members) throws AnimcException {
        if (coder.bit(Contexts.GRID_FLAGS, 0)) {
            long whole = coder.unsigned(Contexts.GRID_RATE);
            rate = whole == 0 ? Double.longBitsToDouble(coder.bits(Long.SIZE)) : whole;
        }
        double[] times = frames(2 + coder.atMost(Contexts.GRID_COUNT, MAX_CELLS, "the number of frames"), members);
        boolean consecutive = coder.bit(Contexts.GRID_FLAGS, 1);
        boolean single = coder.bit(Contexts.GRID_FLAGS, 2);
        boolean nudged = single && coder.bit(Contexts.GRID_FLAGS, 3);
        long tick = coder.signed(Contexts.TICK_FIRST);
        long step = 1;
        for (int frame = 0; frame < times.length; frame++) {
            if (frame > 0) {
                step += consecutive ? 0 : coder.signed(Contexts.TICK_STEP);
                tick += step;
            }
            double time = tick / rate;
            if (single) {
                int nudge = nudged ? (int) coder.signed(Contexts.TICK_NUDGE) : 0;
                time = Float.intBitsToFloat(Float.floatToRawIntBits((float) time) + nudge);
            }
            boolean rises = (frame < 1 || time >= times[frame - 1]) && (frame < 2 || time > times[frame - 2]);
            AnimcException.require(rises && Math.abs(time) <= Wire.MAX_SECONDS, "key times are out of order or range");
            times[frame] = time;
        }
        return times;
    }
}
