//! Compares the shown input with another, and says what was left uncompared.

mod displays;

use animc_converter::diff::{self, Comparison};
use animc_converter::{EulerClips, Format, OutputFormat};
use animc_core::measure::DEFAULT_SHELL;
use animc_core::{Asset, Clip, Diagnostic, Length, Result};
use animc_files::{Pattern, name_list, names};
use glam::DMat3;

use crate::scene::{Against, ClipComparison, Subject};

/// The share of a model's diagonal by which the bounds of two sets of cubes for one mesh may differ.
const LOOKS_DIFFER_BY: f64 = 0.1;

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub subject: &'a Subject,
    /// `None` for a data pack.
    pub format: Option<&'static Format>,
    pub euler: &'a EulerClips,
}

impl<'a> Side<'a> {
    fn for_diff(self) -> Option<diff::Side<'a>> {
        Some(diff::Side { asset: &self.subject.asset, format: self.format?, euler: Some(self.euler), whole: false })
    }
}

/// What the user asked for.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub tolerance: Option<Length>,
    pub shell: Option<Length>,
    /// The clips that count; all, if there is none.
    pub clips: &'a [Pattern],
}

impl Limits<'_> {
    fn tolerance(self, sides: [Side; 2]) -> Length {
        let output = match sides.map(|side| side.format) {
            [Some(a), Some(b)] if a.has_cube_bones() || b.has_cube_bones() => OutputFormat::Bedrock,
            [Some(_), Some(_)] => OutputFormat::Animc,
            _ => OutputFormat::Datapack,
        };
        self.tolerance.unwrap_or(output.default_tolerance())
    }
}

/// Whether half the nodes of the smaller rig have a partner. Two humanoids share a `head` and little else.
pub fn is_same_rig(shown: Side, other: Side) -> bool {
    // A held item is played by the game's arm and by its controllers, which neither a source nor the mixer has.
    if shown.subject.is_held() || other.subject.is_held() {
        return false;
    }
    let Some((first, second)) = shown.for_diff().zip(other.for_diff()) else { return true };
    let sizes = [first, second].map(|side| side.asset.rig.nodes.len());
    let paired = diff::paired_nodes(first, second).len();
    sizes == [0, 0] || paired > 0 && 2 * paired >= sizes[0].min(sizes[1])
}

/// The partner of each of our clips, by the name that a writer would give it, or as the only clips.
pub fn partners(ours: &Asset, theirs: &Asset) -> Vec<Option<usize>> {
    if ours.clips.len() == 1 && theirs.clips.len() == 1 {
        return vec![Some(0)];
    }
    let known = names::of_clips(&theirs.clips);
    names::of_clips(&ours.clips).iter().map(|name| known.iter().position(|other| other == name)).collect()
}

/// [`partners`] for two figures side by side, where a held item's `use, first person` also goes with `use`.
pub fn partners_beside(ours: &Subject, theirs: &Subject) -> Vec<Option<usize>> {
    let action = |clip: &Clip| clip.name.split(", ").next().map(str::to_lowercase);
    let mut found = partners(&ours.asset, &theirs.asset);
    if ours.is_held() != theirs.is_held() {
        for (partner, clip) in found.iter_mut().zip(&ours.asset.clips) {
            *partner = theirs.asset.clips.iter().position(|other| action(other) == action(clip));
        }
    }
    found
}

/// For two rigs between which no distance means anything.
pub fn of_other_rigs(shown: Side, other: Side, limits: Limits) -> Against {
    let is_held = shown.subject.is_held() || other.subject.is_held();
    let reason = if is_held { "An item is shown in the hand" } else { "They have different rigs" };
    Against {
        subject: other.subject.clone(),
        tolerance: limits.tolerance([shown, other]),
        is_same_rig: false,
        worst: None,
        between_ticks: None,
        rest_gap: None,
        clips: Vec::new(),
        unpaired: Default::default(),
        notes: vec![format!("{reason}, so the two play side by side.")],
    }
}

pub fn compare(shown: Side, other: Side, limits: Limits) -> Result<Against> {
    let tolerance = limits.tolerance([shown, other]);
    let mut against = Against { is_same_rig: true, notes: Vec::new(), ..of_other_rigs(shown, other, limits) };
    match shown.for_diff().zip(other.for_diff()) {
        Some((first, second)) => {
            let comparison = diff::compare_over_time(first, second, tolerance, limits.shell.unwrap_or(DEFAULT_SHELL))?;
            let nodes = diff::paired_nodes(first, second);
            against.clips =
                comparison.clips.iter().map(|clip| on_shown(clip, &comparison, [shown, other], &nodes)).collect();
            against.notes.extend(lone_nodes([shown, other], &comparison, &nodes));
            let has_clips = !(first.asset.clips.is_empty() && second.asset.clips.is_empty());
            against.worst = (!has_clips || !against.clips.is_empty()).then_some(comparison.worst);
        }
        None => {
            let shown_is_source = other.format.is_none();
            against.clips = displays::compare([&shown.subject.asset, &other.subject.asset], shown_is_source, tolerance);
            let each = against.clips.iter().map(|clip| &clip.worst);
            against.worst = each.max_by(|a, b| a.error.metres().total_cmp(&b.error.metres())).cloned();
            let errors = against.clips.iter().flat_map(|clip| &clip.errors).map(|sample| sample.1);
            against.between_ticks = errors.reduce(f64::max).map(|error| tolerance.same_unit(error));
            against
                .notes
                .extend(against.between_ticks.map(|error| format!("That is on ticks; between them, up to {error}.")));
        }
    }
    let (ours, theirs) = (&shown.subject.asset, &other.subject.asset);
    against.rest_gap = rest_gap(ours, theirs).map(|gap| tolerance.same_unit(gap));
    against.notes.extend(against.rest_gap.map(|gap| format!("At rest they are {gap} apart in size or place.")));
    let is_wanted =
        |clip: usize| limits.clips.is_empty() || limits.clips.iter().any(|it| it.matches(&theirs.clip_label(clip)));
    against.unpaired = [
        (0..ours.clips.len()).filter(|&clip| against.comparison_of(clip).is_none()).collect(),
        (0..theirs.clips.len())
            .filter(|&clip| is_wanted(clip) && against.clips.iter().all(|it| it.partner != clip))
            .collect(),
    ];
    Ok(against)
}

/// How far the bounds of the two models differ at rest, if by more than another look would explain. Motion is often
/// measured from each one's own rest pose, and then does not show it.
fn rest_gap(ours: &Asset, theirs: &Asset) -> Option<f64> {
    let bounds = |asset: &Asset| {
        let pose = Clip::default().drawn_pose(&asset.rig, 0.0);
        let shown = asset.model.as_ref()?.cubes.iter().filter(|cube| pose[cube.node].matrix3 != DMat3::ZERO);
        let corners = shown.flat_map(|cube| cube.corners().map(|corner| pose[cube.node].transform_point3(corner)));
        corners.map(|corner| [corner; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    };
    let ([low, high], other) = (bounds(ours)?, bounds(theirs)?);
    let gap = (low - other[0]).abs().max((high - other[1]).abs()).max_element();
    (gap > LOOKS_DIFFER_BY * low.distance(high)).then_some(gap)
}

/// Puts a clip's errors on the shown subject's clock and nodes. `diff` gives them on the source's, which may be either.
fn on_shown(clip: &diff::ClipComparison, all: &Comparison, sides: [Side; 2], nodes: &[[usize; 2]]) -> ClipComparison {
    let start = sides[0].subject.asset.clips[clip.indices[0]].start;
    let offset = if all.source == 0 { -start } else { -clip.shift - start };
    let peak = clip.errors.iter().find(|error| error.time == clip.worst.time).map(|error| error.node);
    let source = &sides[all.source].subject.asset.rig;
    // A node that has no bone of its own was folded into the nearest one above it.
    let worst_node = peak.filter(|&node| node < source.nodes.len()).and_then(|node| match all.source {
        0 => Some(node),
        _ => source.lineage(node).find_map(|above| Some(nodes.iter().find(|pair| pair[1] == above)?[0])),
    });
    ClipComparison {
        clip: clip.indices[0],
        partner: clip.indices[1],
        shift: clip.shift,
        errors: clip.errors.iter().map(|error| (error.time + offset, error.error)).collect(),
        worst: clip.worst.clone(),
        worst_time: clip.worst.time + offset,
        worst_node,
        differences: clip.differences.clone(),
    }
}

/// Notes on the nodes that move and were measured against nothing.
fn lone_nodes(sides: [Side; 2], comparison: &Comparison, nodes: &[[usize; 2]]) -> Vec<String> {
    let mut notes = Vec::new();
    for (index, side) in sides.iter().enumerate() {
        let asset = &side.subject.asset;
        let drawn = asset.model.as_ref().map(|model| model.drawn_nodes());
        let is_paired = |node: usize| nodes.iter().any(|pair| pair[index] == node);
        let moves = |node: usize| asset.clips.iter().any(|clip| clip.tracks.get(&node).is_some_and(|it| it.moves()));
        let is_lone = |&node: &usize| {
            let was_folded =
                comparison.from_rest && index == comparison.source && asset.rig.lineage(node).any(is_paired);
            !is_paired(node) && !was_folded && moves(node) && drawn.as_ref().is_none_or(|drawn| drawn.contains(&node))
        };
        let lone = name_list((0..asset.rig.nodes.len()).filter(is_lone).map(|node| asset.rig.label(node)));
        if !lone.is_empty() {
            notes.push(format!("Only {} has these bones, so they are not measured: {lone}.", side.subject.name));
        }
    }
    notes
}

/// For the terminal, about the other input.
pub fn warnings(shown: &Subject, against: &Against) -> impl Iterator<Item = Diagnostic> {
    let list = |subject: &Subject, clips: &[usize]| name_list(clips.iter().map(|&clip| subject.asset.clip_label(clip)));
    let [ours, theirs] = [list(shown, &against.unpaired[0]), list(&against.subject, &against.unpaired[1])];
    let unpaired =
        |message: String| Diagnostic::new(message).with_cure("convert it again, or choose clips with --clip");
    let apart = |gap: Length| {
        Diagnostic::new(format!("at rest, it and {} are {gap} apart in size or place", shown.name))
            .with_cure("put the source first, with the --scale, --height or --facing that it was converted with")
    };
    [
        (!ours.is_empty()).then(|| unpaired(format!("it has no partner for the clips {ours}"))),
        (!theirs.is_empty()).then(|| unpaired(format!("{} lacks its clips {theirs}", shown.name))),
        against.rest_gap.map(apart),
    ]
    .into_iter()
    .flatten()
}
