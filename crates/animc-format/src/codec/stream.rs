//! The syntax of the shared stream and of a clip's stream.

use animc_core::Result;
use animc_core::limits::MAX_KEYS;

use super::contexts::{
    BORROW_INDEX, BORROW_SLOT, CLOSED, GAIN, GROUP, GROUP_MODE, MOVES, REFERENCE, REFINE, SHARED_COUNT, SHARED_MOVES,
    SLOT_COUNT, SLOT_NODE, SLOT_PROPERTY, SLOT_STEP, SLOT_USUAL, STEP, TRACK_MODE, USE,
};
use super::range::{Coder, Decoder, Encoder, out_of_range};
use super::{Channel, Grid, Group, MAX_REFINE, Property, Reference, RestPose, Track, residuals};
use crate::malformed;

/// Slots in a file, and tracks in a stream.
const MAX_TRACKS: usize = 1 << 19;

/// What a clip does with a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    #[default]
    Rests,
    Moves,
    Borrows,
    Holds,
}

impl Use {
    pub const ALL: [Self; 4] = [Self::Rests, Self::Moves, Self::Borrows, Self::Holds];
}

/// A property of a node that some clip drives, with what most clips say about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    pub node: usize,
    pub property: Property,
    pub usual: Use,
    pub step_rungs: [i32; 3],
}

/// A slot that plays track number `index` of those that the shared stream holds for slot `from`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Borrowed {
    pub slot: usize,
    pub from: usize,
    pub index: usize,
}

/// In both kinds of stream, group 0 holds the constants, and the others are in the order of their first slots.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SharedStream {
    /// By node and property.
    pub slots: Vec<Slot>,
    pub groups: Vec<Group>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClipStream {
    pub groups: Vec<Group>,
    /// By slot.
    pub borrowed: Vec<Borrowed>,
}

impl SharedStream {
    pub fn write(&mut self, skeleton: &RestPose) -> Result<Vec<u8>> {
        let mut encoder = Encoder::new();
        self.code(&mut encoder, skeleton)?;
        Ok(encoder.finish())
    }

    pub(crate) fn read(bytes: &[u8], skeleton: &RestPose) -> Result<Self> {
        let mut stream = Self { slots: Vec::new(), groups: vec![Group::default()] };
        stream.code(&mut Decoder::new(bytes), skeleton)?;
        Ok(stream)
    }

    fn code<C: Coder>(&mut self, coder: &mut C, skeleton: &RestPose) -> Result<()> {
        code_slots(coder, &mut self.slots, skeleton)?;
        let mut assignment = GroupAssignment::new(&self.groups);
        for slot in 0..self.slots.len() {
            for _ in 0..coder.below(SHARED_COUNT, assignment.count_for(slot), MAX_TRACKS, "a count of tracks")? {
                let moves = coder.bit(SHARED_MOVES.nth(0), assignment.next_use(slot) == Use::Moves);
                assignment.code(coder, &mut self.groups, slot, moves)?;
            }
        }
        code_groups(coder, &mut self.groups, &self.slots)
    }
}

impl ClipStream {
    pub fn write(&mut self, slots: &[Slot]) -> Result<Vec<u8>> {
        let mut encoder = Encoder::new();
        self.code(&mut encoder, slots)?;
        Ok(encoder.finish())
    }

    pub(crate) fn read(bytes: &[u8], shared: &SharedStream) -> Result<Self> {
        let mut stream = Self { groups: vec![Group::default()], borrowed: Vec::new() };
        stream.code(&mut Decoder::new(bytes), &shared.slots)?;
        Ok(stream)
    }

    fn code<C: Coder>(&mut self, coder: &mut C, slots: &[Slot]) -> Result<()> {
        let mut assignment = GroupAssignment::new(&self.groups);
        let mut loans = 0;
        // What this clip last did with a slot of each usual use.
        let mut last = Use::ALL;
        for (slot, &Slot { usual, .. }) in slots.iter().enumerate() {
            let loan = self.borrowed.get(loans).copied().filter(|loan| loan.slot == slot);
            let known = if loan.is_some() { Use::Borrows } else { assignment.next_use(slot) };
            let contexts = USE.row(usual as usize * 4 + last[usual as usize] as usize, 3);
            last[usual as usize] = Use::ALL[coder.unary(contexts, known as u32, 3) as usize];
            match last[usual as usize] {
                Use::Rests => {}
                Use::Borrows => {
                    let loan = loan.unwrap_or_default();
                    let from = slot - coder.below(BORROW_SLOT, loan.slot - loan.from, slot + 1, "a lending slot")?;
                    let index = coder.below(BORROW_INDEX, loan.index, MAX_TRACKS, "a shared track")?;
                    if C::READS {
                        self.borrowed.push(Borrowed { slot, from, index });
                    }
                    loans += 1;
                }
                own => assignment.code(coder, &mut self.groups, slot, own == Use::Moves)?,
            }
        }
        code_groups(coder, &mut self.groups, slots)
    }
}

/// Says which group each track is in.
struct GroupAssignment {
    /// The slot and group of every track, sorted; empty while reading.
    known: Vec<(usize, usize)>,
    coded: usize,
    groups_seen: usize,
}

impl GroupAssignment {
    fn new(groups: &[Group]) -> Self {
        let slots =
            |(index, group): (usize, &Group)| group.tracks.iter().map(|track| (track.slot, index)).collect::<Vec<_>>();
        let mut known: Vec<_> = groups.iter().enumerate().flat_map(slots).collect();
        known.sort_unstable();
        Self { known, coded: 0, groups_seen: 1 }
    }

    fn count_for(&self, slot: usize) -> usize {
        self.known.iter().skip(self.coded).take_while(|known| known.0 == slot).count()
    }

    fn next_use(&self, slot: usize) -> Use {
        match self.known.get(self.coded).filter(|known| known.0 == slot) {
            None => Use::Rests,
            Some((_, 0)) => Use::Holds,
            Some(_) => Use::Moves,
        }
    }

    fn code<C: Coder>(&mut self, coder: &mut C, groups: &mut Vec<Group>, slot: usize, moves: bool) -> Result<()> {
        let mut group = 0;
        if moves {
            let back = self.known.get(self.coded).map_or(0, |known| self.groups_seen - known.1);
            group = self.groups_seen - coder.below(GROUP, back, self.groups_seen, "a group")?;
            self.groups_seen = self.groups_seen.max(group + 1);
        }
        self.coded += 1;
        if self.coded > MAX_TRACKS {
            return Err(out_of_range("a count of tracks"));
        }
        if C::READS {
            groups.resize_with(self.groups_seen, Group::default);
            groups[group].tracks.push(Track { slot, ..Track::default() });
        }
        coder.check()
    }
}

fn code_slots(coder: &mut impl Coder, slots: &mut Vec<Slot>, skeleton: &RestPose) -> Result<()> {
    const FIXED: [Property; 4] = [Property::Translation, Property::Rotation, Property::Scale, Property::Visibility];
    let count = coder.below(SLOT_COUNT, slots.len(), MAX_TRACKS, "a count of slots")?;
    slots.resize(count, Slot::default());
    // The node of the slot before, and the lowest property that can follow on it.
    let (mut node, mut lowest) = (0, 0);
    let mut last_rungs = [[-32; 3]; 5];
    for slot in slots {
        let gap =
            coder.below(SLOT_NODE, slot.node.saturating_sub(node), skeleton.rig.nodes.len() - node, "a slot's node")?;
        (node, lowest) = (node + gap, if gap == 0 { lowest } else { 0 });
        let known = match slot.property {
            Property::Scalar(name) => FIXED.len() + name,
            fixed => FIXED.partition_point(|&other| other < fixed),
        };
        let (contexts, bound) =
            (SLOT_PROPERTY.row(usize::from(gap == 0), 3), FIXED.len() + skeleton.scalar_names.len());
        let number =
            lowest + coder.below(contexts, known.saturating_sub(lowest), bound - lowest, "a slot's property")?;
        lowest = number + 1;
        slot.node = node;
        slot.property = FIXED.get(number).copied().unwrap_or_else(|| Property::Scalar(number - FIXED.len()));
        slot.usual = Use::ALL[coder.unary(SLOT_USUAL, slot.usual as u32, 3) as usize];

        let (last, mut drift) = (&mut last_rungs[number.min(4)], 0);
        for (rung, last) in slot.step_rungs.iter_mut().zip(last).take(slot.property.width()) {
            *rung = coder.near(SLOT_STEP, *rung, *last + drift, Channel::MAX_STEP_RUNG, "a step")?;
            (drift, *last) = (*rung - *last, *rung);
        }
    }
    Ok(())
}

fn code_groups(coder: &mut impl Coder, groups: &mut [Group], slots: &[Slot]) -> Result<()> {
    let (mut rate, mut keys) = (24.0, 0_usize);
    for (index, group) in groups.iter_mut().enumerate() {
        if index == 0 {
            group.grid = Grid::instant();
        } else {
            // Higher modes are left for later versions.
            group.stepped = coder.below(GROUP_MODE, usize::from(group.stepped), 2, "a group's mode")? == 1;
            group.grid.code(coder, &mut rate)?;
        }
        // A frame costs a decoder about as much as three more tracks do.
        keys = keys.saturating_add(group.grid.ticks.len().saturating_mul(group.tracks.len() + 3));
        if keys > MAX_KEYS {
            return Err(malformed(format_args!("a stream holds more than {MAX_KEYS} keys")).with_code("limit"));
        }
        code_tracks(coder, group, slots)?;
        code_refines(coder, group)?;
        residuals::code_rows(coder, group)?;
    }
    Ok(())
}

fn code_tracks(coder: &mut impl Coder, group: &mut Group, slots: &[Slot]) -> Result<()> {
    let frames = group.grid.ticks.len();
    let (mut straight, mut closed, mut moved) = (false, true, true);
    let (mut moving, mut recent_size, mut track_drift) = (0, residuals::FIRST_GUESS, 0);
    for track in &mut group.tracks {
        let slot = &slots[track.slot];
        if frames > 2 {
            // Higher modes are left for later versions.
            straight = coder.below(
                TRACK_MODE.row(usize::from(straight), 3),
                usize::from(track.straight),
                2,
                "a track's mode",
            )? == 1;
            closed = coder.bit(CLOSED.nth(usize::from(closed)), track.closed);
            (track.straight, track.closed) = (straight, closed);
        }
        let mut drift = track_drift;
        for (axis, channel) in track.channels.iter_mut().enumerate().take(slot.property.width()) {
            let usual = slot.step_rungs[axis];
            channel.step_rung =
                coder.near(STEP.row(axis, 5), channel.step_rung, usual + drift, Channel::MAX_STEP_RUNG, "a step")?;
            drift = channel.step_rung - usual;
            if axis == 0 {
                track_drift = drift;
            }
            channel.first = residuals::code_first(coder, &mut recent_size, channel.first);
            if frames > 1 {
                moved = coder.bit(MOVES.nth(usize::from(moved) * 3 + axis), channel.moves);
                channel.moves = moved;
            }
            if channel.moves {
                code_reference(coder, &mut channel.reference, axis, moving)?;
                moving += 1;
            }
        }
    }
    coder.check()
}

fn code_reference(coder: &mut impl Coder, reference: &mut Reference, axis: usize, earlier: usize) -> Result<()> {
    reference.back = coder.below(REFERENCE.row(axis, 7), reference.back, earlier + 1, "a reference")?;
    if reference.back > 0 {
        reference.rung = coder.near(GAIN, reference.rung, 0, 16 << Reference::GAIN_BITS, "a gain")?;
        reference.negated = coder.even_bit(reference.negated);
    }
    Ok(())
}

fn code_refines(coder: &mut impl Coder, group: &mut Group) -> Result<()> {
    group.refines.resize(group.grid.ticks.len(), 0);
    let mut last = 0;
    if group.refines.len() > 1 {
        for refine in &mut group.refines {
            last = coder.near(REFINE, *refine, last, MAX_REFINE, "a refinement")?;
            *refine = last;
        }
    }
    coder.check()
}
