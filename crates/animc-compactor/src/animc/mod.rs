//! The smallest `.animc` inside a tolerance. `docs/internals/compression.md` explains the method.

mod analysis;
mod clip;
mod feedback;
mod frame_state;
mod gaps;
mod grid;
mod lever_arms;
mod linear_track;
mod partitions;
mod plain;
mod quantise;
mod references;
mod search;
mod settings;
mod share;
mod steps;
mod trial;
mod verify;

use std::collections::BTreeMap;

use animc_core::measure::{DEFAULT_SHELL, MaxError};
use animc_core::{Diagnostic, Length, Result, Validated};
use animc_format::codec::{self, ClipStream, Group, Property, RestPose, SharedStream, Slot, Streams, Use};
use animc_format::{File, Tag};
use rayon::prelude::*;

use crate::Effort;

pub const DEFAULT_TOLERANCE: Length = Length::from_mm(1.0);

#[derive(Clone, Debug)]
pub struct Options {
    pub tolerance: Length,
    pub shell: Length,
    pub effort: Effort,
    /// Keeps each node's own error small, where the closed loop lets errors cancel along a chain. For clips that will
    /// be masked or mixed, which takes chains apart.
    pub open_loop: bool,
    /// Nodes with a tolerance of their own.
    pub node_tolerances: BTreeMap<usize, Length>,
    /// Whether the source is Blender, whose objects' +Y is our -Z. The error is then bounded along that axis too,
    /// and leaves room for Blender's noise.
    pub from_blender: bool,
    pub with_model: bool,
    /// Sections of other crates, written as they are.
    pub sections: Vec<(Tag, Vec<u8>)>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            tolerance: DEFAULT_TOLERANCE,
            shell: DEFAULT_SHELL,
            effort: Effort::default(),
            open_loop: false,
            node_tolerances: BTreeMap::new(),
            from_blender: false,
            with_model: false,
            sections: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Compacted {
    pub bytes: Vec<u8>,
    /// The error that comes closest to its node's tolerance.
    pub worst: MaxError,
}

/// What every clip's search works from.
struct Job<'a> {
    asset: &'a Validated,
    options: &'a Options,
    /// The rig as a decoder will have it.
    skeleton: RestPose,
    children: Vec<Vec<usize>>,
    /// For each node, in metres.
    tolerances: Vec<f64>,
    /// Everything that some clip drives, sorted.
    slots: Vec<Slot>,
}

impl Job<'_> {
    fn slot_of(&self, node: usize, property: Property) -> usize {
        self.slots.partition_point(|slot| (slot.node, slot.property) < (node, property))
    }
}

/// The file, with its error as measured on what it decodes to.
///
/// # Errors
/// If the tolerance cannot be met, with the place where it is missed.
pub fn compact(asset: &Validated, options: &Options) -> Result<Compacted> {
    let rest = codec::write_rest_pose(&asset.rig)?;
    let mut skeleton = RestPose { rig: asset.rig.clone(), scalar_names: codec::scalar_names(asset) };
    codec::read_rest_pose(&rest, &mut skeleton.rig)?;
    let tolerance = |node| options.node_tolerances.get(&node).unwrap_or(&options.tolerance).metres();
    let tolerances = (0..asset.rig.nodes.len()).map(tolerance).collect();
    let mut job = Job { asset, options, skeleton, children: asset.rig.children(), tolerances, slots: Vec::new() };
    job.slots = linear_track::slots(&job);
    let at_rest = verify::rest_pose(&job)?;

    let originals = share::first_equal_clips(&asset.clips);
    let distinct: Vec<usize> = (0..asset.clips.len()).filter(|&clip| originals[clip] == clip).collect();
    let inputs: Vec<_> = distinct.par_iter().map(|&clip| linear_track::of_clip(&job, clip, &BTreeMap::new())).collect();
    let pool = share::SharedTracks::gather(&job, &inputs)?;
    let searches = distinct.par_iter().zip(inputs).enumerate().with_max_len(1);
    let found: Vec<_> = searches.map(|(nth, (&clip, inputs))| clip::compact(&job, clip, &inputs, &pool, nth)).collect();
    let (mut streams, misses): (Vec<_>, Vec<_>) = found.into_iter().collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let worst = misses.into_iter().fold(at_rest, MaxError::max);

    let mut shared = SharedStream { slots: job.slots, groups: pool.groups };
    finish_slots(&mut shared, &mut streams);
    let shared_bytes = shared.write(&job.skeleton)?;
    let written: Vec<_> = streams.par_iter_mut().map(|stream| stream.write(&shared.slots)).collect::<Result<_>>()?;
    let clips: Vec<_> =
        originals.iter().map(|first| written[distinct.partition_point(|clip| clip < first)].clone()).collect();
    let partitions = Streams { rest: &rest, shared: &shared_bytes, clips: &clips };
    let bytes = codec::write(asset, &partitions, options.with_model, &options.sections)?;

    // The errors were measured on what these integers decode to, so it remains to see that the bytes hold them.
    let file = File::open(bytes.clone())?;
    let read_back = |(&clip, stream): (&usize, &ClipStream)| file.clip_stream(clip).is_ok_and(|read| read == *stream);
    if *file.shared_stream()? != shared || !distinct.par_iter().zip(&streams).all(read_back) {
        return Err(
            Diagnostic::new("the motion does not read back as it was written").with_cure("report this as a bug")
        );
    }
    Ok(Compacted { bytes, worst })
}

/// Drops the slots that no clip ended up driving, and gives the others their commonest use and their median steps.
fn finish_slots(shared: &mut SharedStream, streams: &mut [ClipStream]) {
    let mut uses = vec![[0; 4]; shared.slots.len()];
    let mut rungs = vec![Vec::new(); shared.slots.len()];
    for groups in streams.iter().map(|stream| &stream.groups).chain([&shared.groups]) {
        for (index, group) in groups.iter().enumerate() {
            for track in &group.tracks {
                let counted = usize::from(!std::ptr::eq(groups, &shared.groups));
                uses[track.slot][if index == 0 { Use::Holds } else { Use::Moves } as usize] += counted;
                rungs[track.slot].push(track.channels.map(|channel| channel.step_rung));
            }
        }
    }
    streams.iter().flat_map(|stream| &stream.borrowed).for_each(|loan| uses[loan.slot][Use::Borrows as usize] += 1);

    let mut kept = Vec::new();
    let mut new_index = Vec::with_capacity(shared.slots.len());
    for ((&slot, mut uses), mut rungs) in shared.slots.iter().zip(uses).zip(rungs) {
        new_index.push(kept.len());
        uses[Use::Rests as usize] = streams.len() - uses.iter().sum::<usize>();
        if uses[Use::Rests as usize] < streams.len() || !rungs.is_empty() {
            let usual = Use::ALL.into_iter().max_by_key(|&what| uses[what as usize]).unwrap_or_default();
            let step_rungs = [0, 1, 2].map(|axis| {
                rungs.sort_unstable_by_key(|rungs| rungs[axis]);
                rungs.get(rungs.len() / 2).map_or(0, |rungs| rungs[axis])
            });
            kept.push(Slot { usual, step_rungs, ..slot });
        }
    }
    shared.slots = kept;
    let renumber = |groups: &mut [Group]| {
        groups.iter_mut().flat_map(|group| &mut group.tracks).for_each(|track| track.slot = new_index[track.slot]);
    };
    renumber(&mut shared.groups);
    for stream in streams {
        renumber(&mut stream.groups);
        for loan in &mut stream.borrowed {
            (loan.slot, loan.from) = (new_index[loan.slot], new_index[loan.from]);
        }
    }
}
