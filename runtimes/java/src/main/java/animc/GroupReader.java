package animc;

import java.util.ArrayList;
import java.util.List;

/** Reads the tracks of one group, and rebuilds their values from predictions and offsets. */
final class GroupReader {
    /** A moving channel. It adds {@code gain} times the offset of the one whose index is {@code leader}. */
    private record Channel(int index, double step, int leader, double gain) {}

    /** {@code first} holds the offsets at visit 0, unrefined. {@code moving} has null for a still channel. */
    private record Track(Slot slot, boolean straight, boolean closed, double[] first, Channel[] moving) {}

    private final RangeDecoder coder;
    private final double[] times;
    private final Residuals residuals;
    private final List<Channel> channels = new ArrayList<>();

    GroupReader(RangeDecoder coder, double[] times) {
        this.coder = coder;
        this.times = times;
        residuals = new Residuals(coder);
    }

    /** For the modes of groups and tracks, of which this version has two. */
    static boolean isSecondMode(long mode) throws AnimcException {
        if (mode > 1) {
            throw AnimcException.tooNew("a track has mode " + mode);
        }
        return mode == 1;
    }

    /** Gives the values of each slot's track. */
    double[][] read(Rig rig, List<Slot> slots) throws AnimcException {
        List<Track> tracks = tracks(slots);
        double[] refinements = new double[times.length];
        for (int visit = 0, rung = 0; visit < times.length; visit++) {
            rung = times.length == 1 ? 0 : coder.rung(Contexts.REFINE, rung);
            refinements[visit] = RangeDecoder.ladder(-rung, 3);
        }

        double[][] values = new double[tracks.size()][];
        boolean[] closed = new boolean[channels.size()];
        double[] offsets = new double[3];
        for (int index = 0; index < values.length; index++) {
            Track track = tracks.get(index);
            values[index] = new double[times.length * track.slot().width()];
            System.arraycopy(track.slot().rest(rig), 0, values[index], 0, track.slot().width());
            for (int axis = 0; axis < track.first().length; axis++) {
                offsets[axis] = track.first()[axis] * refinements[0];
                if (track.moving()[axis] != null) {
                    closed[track.moving()[axis].index()] = track.closed();
                }
            }
            apply(track.slot(), offsets, values[index], 0);
        }

        Visits order = new Visits(times.length);
        Predictor predictor = new Predictor(times, order);
        long[] integers = new long[channels.size()];
        double[] moves = new double[channels.size()];
        for (int visit = 1; visit < times.length; visit++) {
            residuals.read(order, visit, closed, integers);
            for (Channel channel : channels) {
                int c = channel.index();
                double led = channel.leader() == c ? 0 : channel.gain() * moves[channel.leader()];
                moves[c] = visit == 1 && closed[c] ? 0 : integers[c] * channel.step() * refinements[visit] + led;
            }
            predictor.moveTo(visit);
            for (int index = 0; index < values.length; index++) {
                Track track = tracks.get(index);
                for (int axis = 0; axis < track.moving().length; axis++) {
                    offsets[axis] = track.moving()[axis] == null ? 0 : moves[track.moving()[axis].index()];
                }
                predictor.predict(values[index], track.slot().width(), track.straight());
                apply(track.slot(), offsets, values[index], order.frames[visit] * track.slot().width());
            }
        }
        for (double[] track : values) {
            Wire.requireMagnitudes(track);
        }
        return values;
    }

    private List<Track> tracks(List<Slot> slots) throws AnimcException {
        List<Track> tracks = new ArrayList<>();
        boolean straight = false;
        boolean closed = times.length > 2;
        boolean moves = true;
        int trackDrift = 0;
        for (Slot slot : slots) {
            if (times.length > 2) {
                straight = isSecondMode(coder.unsigned(Contexts.TRACK_MODE.row(straight ? 1 : 0)));
                closed = coder.bit(Contexts.CLOSED, closed ? 1 : 0);
            }
            int count = Slot.channels(slot.property());
            Track track = new Track(slot, straight, closed, new double[count], new Channel[count]);
            for (int axis = 0, drift = trackDrift; axis < count; axis++) {
                int rung = coder.rung(Contexts.STEP.row(axis), slot.rungs()[axis] + drift);
                drift = rung - slot.rungs()[axis];
                trackDrift = axis == 0 ? drift : trackDrift;
                double step = RangeDecoder.ladder(rung, 2);
                track.first()[axis] = residuals.first() * step;
                if (times.length > 1) {
                    moves = coder.bit(Contexts.MOVES, (moves ? 3 : 0) + axis);
                    track.moving()[axis] = moves ? movingChannel(axis, step) : null;
                }
            }
            tracks.add(track);
        }
        return tracks;
    }

    private Channel movingChannel(int axis, double step) throws AnimcException {
        int index = channels.size();
        int back = coder.atMost(Contexts.REFERENCE.row(axis), index, "a channel's reference");
        double gain = back == 0 ? 0 : RangeDecoder.ladder(coder.rung(Contexts.GAIN, 0), 4) * (coder.even() ? -1 : 1);
        channels.add(new Channel(index, step, index - back, gain));
        return channels.get(index);
    }

    /** Moves the prediction at {@code at} by the offsets. */
    private static void apply(Slot slot, double[] offsets, double[] values, int at) {
        if (slot.property() == Slot.ROTATION) {
            double s = Matrices.dot(offsets, 0, offsets, 0) / 16;
            double half = 0.5 / (1 + s);
            double[] turn = {offsets[0] * half, offsets[1] * half, offsets[2] * half, (1 - s) / (1 + s)};
            Quaternions.multiply(values, at, turn, 0, values, at);
        } else {
            for (int axis = 0; axis < slot.width(); axis++) {
                values[at + axis] += offsets[axis];
            }
        }
    }
}
