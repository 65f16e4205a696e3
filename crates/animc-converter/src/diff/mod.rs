//! How far apart the motion of two assets is, whatever formats they came from.

mod details;
mod motion;
mod packs;
mod pairing;

use std::collections::BTreeSet;

use animc_core::measure::{MaxError, Probe};
use animc_core::{Asset, Clip, Diagnostic, Length, Node, Result, Rig, Validated, angle_between};
use animc_files::Accuracy;
use rayon::prelude::*;

use self::motion::{ClipPair, Playing, Timing};
pub use self::packs::{DefinitionComparison, PackComparison, compare_logic, compare_packs};
use self::pairing::Pairs;
use crate::{EulerClips, Family, Format};

/// One of the two things that are compared.
#[derive(Clone, Copy, Debug)]
pub struct Side<'a> {
    pub asset: &'a Validated,
    pub format: &'static Format,
    /// As it was loaded with. Without it, a pack's rotations count as they were baked.
    pub euler: Option<&'a EulerClips>,
    /// Whether each of its clips must have a partner. Not so where the user chose some of the other side's.
    pub whole: bool,
}

/// The result of [`compare`]. Each pair of values is in the order in which the sides were given.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub worst: Accuracy,
    /// The side, 0 or 1, whose nodes and clock the errors refer to.
    pub source: usize,
    pub clips: Vec<ClipComparison>,
    /// Whether it measured each node's motion from its rest pose, and not its place in the world.
    pub from_rest: bool,
    pub unpaired_clips: [Vec<String>; 2],
    pub unpaired_nodes: [Vec<String>; 2],
    /// Whether the two play alike within the tolerance, and neither lacks what its format could hold.
    pub same: bool,
}

#[derive(Clone, Debug)]
pub struct ClipComparison {
    pub indices: [usize; 2],
    pub names: [String; 2],
    /// The second side's time less the first's, at the same moment.
    pub shift: f64,
    pub worst: Accuracy,
    /// From [`compare_over_time`]: the worst node at many times, rising.
    pub errors: Vec<MaxError>,
    /// What differs besides the motion, where both formats hold it alike.
    pub differences: Vec<String>,
}

/// Compares two assets. Where one is Bedrock's and the other not, both should have been read with their models.
pub fn compare(first: Side, second: Side, tolerance: Length, shell: Length) -> Result<Comparison> {
    Ok(report(&Paired::new(first, second, shell.metres())?, tolerance, false))
}

/// [`compare`], with [`ClipComparison::errors`] for a chart.
pub fn compare_over_time(first: Side, second: Side, tolerance: Length, shell: Length) -> Result<Comparison> {
    Ok(report(&Paired::new(first, second, shell.metres())?, tolerance, true))
}

/// The nodes that [`compare`] takes for one, as an index on each side.
pub fn paired_nodes(first: Side, second: Side) -> Vec<[usize; 2]> {
    let Ok(paired) = Paired::new(first, second, 0.0) else { return Vec::new() };
    paired.nodes.iter().map(|(ours, theirs)| paired.as_given([ours, theirs])).collect()
}

fn report(paired: &Paired, tolerance: Length, over_time: bool) -> Comparison {
    let (from_rest, each) = paired.measure(tolerance.metres(), over_time);
    let accuracy = |worst| Accuracy::new(paired.sides[0].asset, worst, tolerance);
    let mut worst = accuracy(overall(&each));
    let clips: Vec<ClipComparison> = (paired.clips.iter().zip(each))
        .map(|((ours, theirs), (max, errors))| ClipComparison {
            indices: paired.as_given([ours, theirs]),
            shift: paired.playing(paired.as_given(paired.clip_pair(ours, theirs))).1.shift,
            names: paired
                .as_given([(0, ours), (1, theirs)].map(|(side, clip)| paired.sides[side].asset.clip_label(clip))),
            worst: accuracy(max),
            errors,
            differences: paired.differences(ours, theirs),
        })
        .collect();
    if clips.is_empty() {
        "rest pose".clone_into(&mut worst.clip);
    }
    let labels = |pairs: &Pairs, label: fn(&Asset, usize) -> String| {
        let lone = pairs.unpaired();
        paired
            .as_given([0, 1].map(|side| lone[side].iter().map(|&item| label(paired.sides[side].asset, item)).collect()))
    };
    Comparison {
        same: worst.error.metres() <= tolerance.metres()
            && !paired.lacks_something()
            && clips.iter().all(|clip| clip.differences.is_empty()),
        worst,
        source: usize::from(paired.swapped),
        clips,
        from_rest,
        unpaired_clips: labels(&paired.clips, Asset::clip_label),
        unpaired_nodes: labels(&paired.nodes, |asset, node| asset.rig.label(node)),
    }
}

/// The largest error of a pair of clips, and its errors over time if they were asked for.
type Errors = (MaxError, Vec<MaxError>);

fn overall(each: &[Errors]) -> MaxError {
    each.iter().map(|errors| errors.0).reduce(MaxError::max).unwrap_or_default()
}

/// Whether two rigs have the same nodes, along the same axes.
fn rest_alike(ours: &Rig, theirs: &Rig) -> bool {
    let is_alike = |(a, b): (&Node, &Node)| angle_between(a.rest.rotation, b.rest.rotation) < 0.05;
    ours.nodes.len() == theirs.nodes.len() && ours.nodes.iter().zip(&theirs.nodes).all(is_alike)
}

/// How the second of two assets may have come from the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kinship {
    /// By a way that keeps every node and name, and all that a clip holds.
    Copy,
    /// Both are Bedrock's, or Blockbench's with different rigs.
    Packs,
    /// By the Bedrock or Blockbench writer, which renames, chooses its own axes and leaves out what moves nothing visible.
    Bedrock,
    /// By some other exporter, which may have chosen its own axes, rest pose and helper nodes.
    Export,
}

/// The source and the other side, with their nodes and clips paired.
struct Paired<'a> {
    sides: [Side<'a>; 2],
    swapped: bool,
    kinship: Kinship,
    nodes: Pairs,
    clips: Pairs,
    shell: f64,
}

impl<'a> Paired<'a> {
    fn new(first: Side<'a>, second: Side<'a>, shell: f64) -> Result<Self> {
        // The error is defined at the source's nodes, so the side that has lost less takes that part.
        let swapped = first.format.family > second.format.family;
        let [source, other] = if swapped { [second, first] } else { [first, second] };
        let renamed = other.format.has_cube_bones() && source.format != other.format;
        let [ours, theirs] = [&source.asset.rig, &other.asset.rig];
        let nodes = pairing::nodes(ours, theirs, renamed);
        if nodes.iter().next().is_none() && ours.nodes.len() + theirs.nodes.len() > 0 {
            let help = "give two forms of one rig; `animc inspect` lists the names";
            return Err(Diagnostic::new("the two have no node's name in common").with_cure(help));
        }
        let same_names = nodes.iter().all(|(a, b)| ours.nodes[a].name == theirs.nodes[b].name);
        let kinship = match other.format {
            _ if renamed => Kinship::Bedrock,
            format if format.is_bedrock() => Kinship::Packs,
            // One may have been written from the other, with axes of its own.
            format if source.format.has_cube_bones() && !rest_alike(ours, theirs) => {
                if format == source.format {
                    Kinship::Packs
                } else {
                    Kinship::Export
                }
            }
            format if same_names && (format == source.format || format.family == Family::Animc) => Kinship::Copy,
            _ => Kinship::Export,
        };
        let clips = pairing::clips(source.asset, other.asset, renamed);
        Ok(Self { sides: [source, other], swapped, kinship, nodes, clips, shell })
    }

    fn as_given<T>(&self, [source, other]: [T; 2]) -> [T; 2] {
        if self.swapped { [other, source] } else { [source, other] }
    }

    fn playing<'c>(&'c self, clips: [&'c Clip; 2]) -> ([Playing<'c>; 2], Timing) {
        let [source, other] = self.sides.map(|side| side.format);
        let keeps_times = self.kinship == Kinship::Copy && source == other;
        let timing = Timing {
            shift: if keeps_times { 0.0 } else { clips[1].start - clips[0].start },
            inside_clips: self.kinship == Kinship::Bedrock,
        };
        let playing = |side: usize| {
            let Side { asset, euler, .. } = self.sides[side];
            Playing { rig: &asset.rig, clip: clips[side], euler: euler.and_then(|euler| euler.get(&clips[side].name)) }
        };
        ([playing(0), playing(1)], timing)
    }

    fn clip_pair(&self, ours: usize, theirs: usize) -> [&Clip; 2] {
        [&self.sides[0].asset.clips[ours], &self.sides[1].asset.clips[theirs]]
    }

    /// Whether it measured from rest, and the errors of each pair of clips; with no such pair, those of the rest poses.
    fn measure(&self, tolerance: f64, over_time: bool) -> (bool, Vec<Errors>) {
        let still = Clip::default();
        let mut pairs: Vec<_> = self.clips.iter().map(|(ours, theirs)| (ours, self.clip_pair(ours, theirs))).collect();
        let animated = !pairs.is_empty();
        if !animated {
            pairs.push((0, [&still; 2]));
        }
        let with = |from_rest: Option<&[Probe]>| -> Vec<Errors> {
            let one = |&(index, clips): &(usize, [&Clip; 2])| {
                let (sides, timing) = self.playing(clips);
                let pair = ClipPair::new(index, sides, (&self.nodes, from_rest), timing, [self.shell, tolerance]);
                let max = pair.max_error();
                (max, if over_time { pair.errors_over_time(max) } else { Vec::new() })
            };
            pairs.par_iter().map(one).collect()
        };
        let [source, other] = self.sides.map(|side| side.asset);
        let from_rest =
            |only_drawn| with(Some(&motion::rest_probes(source, other, &self.nodes, self.shell, only_drawn)));
        if self.kinship == Kinship::Bedrock {
            return (true, from_rest(true));
        }
        let in_world = with(None);
        let error = overall(&in_world).error;
        let may_differ_in_axes = || match self.kinship {
            Kinship::Packs => details::look_alike_at_rest(source, other, tolerance),
            kinship => kinship == Kinship::Export,
        };
        let retry = (animated && error > tolerance && may_differ_in_axes()).then(|| from_rest(false));
        retry.filter(|each| overall(each).error < error).map_or((false, in_world), |each| (true, each))
    }

    fn differences(&self, ours: usize, theirs: usize) -> Vec<String> {
        let ([source, other], timing) = self.playing(self.clip_pair(ours, theirs));
        let found = match self.kinship {
            Kinship::Copy => details::differences(source, other, &self.nodes, timing),
            Kinship::Packs => details::playback_differences(source.clip, other.clip),
            Kinship::Bedrock | Kinship::Export => Vec::new(),
        };
        found.into_iter().map(|(what, values)| format!("{what}: {}", self.as_given(values).join(" against "))).collect()
    }

    /// Whether a clip or a node that has no partner should have one.
    fn lacks_something(&self) -> bool {
        let (lone_clips, lone_nodes) = (self.clips.unpaired(), self.nodes.unpaired());
        (0..2).any(|side| {
            let asset = self.sides[side].asset;
            let tracks = asset.clips.iter().flat_map(|clip| &clip.tracks);
            let moving: BTreeSet<usize> = tracks.filter(|(_, tracks)| tracks.moves()).map(|(&node, _)| node).collect();
            let moves = |node| moving.contains(&node);
            let drawn = asset.model.as_ref().map(|model| model.drawn_nodes()).unwrap_or_default();
            let missed = |&node: &usize| match self.kinship {
                Kinship::Copy => true,
                Kinship::Packs => moves(node),
                // Under a node that has a partner, it was measured against that.
                Kinship::Bedrock if side == 0 && drawn.contains(&node) => {
                    asset.rig.lineage(node).all(|above| self.nodes.partners[above].is_none())
                        && asset.rig.lineage(node).any(moves)
                }
                Kinship::Bedrock | Kinship::Export => false,
            };
            // The animations of targeting scripts come from no clip.
            let is_script = |clip: &Clip| {
                self.sides[side].format.is_bedrock()
                    && clip.name.rsplit('.').next().is_some_and(|name| name.starts_with("animc_"))
            };
            let needs_partner = |clip: &Clip| !clip.tracks.is_empty() && !is_script(clip);
            self.sides[side].whole && lone_clips[side].iter().any(|&clip| needs_partner(&asset.clips[clip]))
                || lone_nodes[side].iter().any(missed)
        })
    }
}
