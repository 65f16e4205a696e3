//! One clip: quantise, decode, measure, and tighten what missed.

use std::borrow::Cow;
use std::collections::BTreeMap;

use animc_core::measure::{ErrorMetric, MaxError, Measurement};
use animc_core::{Clip, Diagnostic, Result};
use animc_format::codec::{Borrowed, ClipStream, ClipTracks, Group, Unpacked};
use rayon::prelude::*;

use super::Job;
use super::analysis::Draft;
use super::frame_state::FrameState;
use super::gaps::GapCheck;
use super::linear_track::{self, LinearTrack, Tightening};
use super::partitions::{self, Partition};
use super::plain::plain_groups;
use super::search::{Search, TIGHTENINGS, Unmet};
use super::settings::Settings;
use super::share::SharedTracks;
use super::verify;

/// How often the tracks outside the search may be tightened.
const ATTEMPTS: usize = 16;

/// The stream of clip number `clip`, which is the `nth` that the pool knows.
pub(super) fn compact(
    job: &Job,
    clip: usize,
    inputs: &[LinearTrack],
    pool: &SharedTracks,
    nth: usize,
) -> Result<(ClipStream, MaxError)> {
    let portfolio = Settings::portfolio(job.options);
    let search = |&settings: &Settings| Attempt { job, settings, clip, pool }.until_inside(inputs, &pool.loans[nth]);
    if let [only] = &portfolio[..] {
        return search(only);
    }
    let weighed = |settings: &Settings| {
        let (mut stream, worst) = search(settings)?;
        Ok((stream.write(&job.slots)?.len(), (stream, worst)))
    };
    let found: Vec<Result<_>> = portfolio.par_iter().map(weighed).collect();
    let bytes = |found: &Result<(usize, _)>| found.as_ref().map_or(usize::MAX, |found| found.0);
    let smallest = found.into_iter().min_by_key(bytes).ok_or_else(|| Diagnostic::new("no attempt was made"))?;
    smallest.map(|found| found.1)
}

/// The search of one clip under one of the settings.
struct Attempt<'a> {
    job: &'a Job<'a>,
    settings: Settings,
    clip: usize,
    pool: &'a SharedTracks,
}

impl Attempt<'_> {
    fn until_inside(
        &self,
        inputs: &[LinearTrack],
        loans: &BTreeMap<usize, Borrowed>,
    ) -> Result<(ClipStream, MaxError)> {
        let &Self { job, clip, .. } = self;
        let (mut inputs, mut loans) = (Cow::Borrowed(inputs), loans.clone());
        let mut tightening = Tightening::new();
        let mut closest = None;
        for _ in 0..ATTEMPTS {
            let (stream, worst, misses) = self.once(&inputs, &loans)?;
            if misses.is_empty() {
                return Ok((stream, worst));
            }
            closest = Some(worst);
            let mut overshoots: BTreeMap<usize, f64> = BTreeMap::new();
            for miss in misses {
                for node in job.asset.rig.lineage(miss.node) {
                    overshoots.entry(node).and_modify(|share| *share = share.max(miss.share)).or_insert(miss.share);
                }
            }
            for (&node, share) in &overshoots {
                *tightening.entry(node).or_insert(1.0) *= (0.85 / share).max(0.25);
            }
            loans.retain(|&slot, _| !overshoots.contains_key(&job.slots[slot].node));
            inputs = Cow::Owned(linear_track::of_clip(job, clip, &tightening));
        }
        Err(closest.map_or_else(|| Diagnostic::new("no attempt was made"), |miss| verify::refusal(job, miss)))
    }

    /// The stream, its worst error, and its misses.
    fn once(
        &self,
        inputs: &[LinearTrack],
        loans: &BTreeMap<usize, Borrowed>,
    ) -> Result<(ClipStream, MaxError, Vec<MaxError>)> {
        let &Self { job, settings, clip, pool } = self;
        let source = &job.asset.clips[clip];
        let borrowed: Vec<Borrowed> = inputs.iter().filter_map(|input| loans.get(&input.slot)).copied().collect();
        let mut free: Vec<bool> = inputs.iter().map(|input| !loans.contains_key(&input.slot)).collect();
        let partitions = partitions::cut(job, clip, inputs, &free);
        partitions.iter().flat_map(|part| &part.searched).for_each(|&input| free[input] = false);

        let plain: Vec<&LinearTrack> =
            inputs.iter().zip(free).filter_map(|(input, free)| free.then_some(input)).collect();
        let share = if partitions.iter().any(|part| !part.searched.is_empty()) { 0.5 } else { 1.0 };
        let (mut groups, _) = plain_groups(job, &plain, source.frame_rate, share)?;
        let mut given = Clip::new("");
        add_curves(job, &groups, pool, &borrowed, &mut given)?;

        let mut decoded = given.clone();
        let (mut worst, mut misses) = (MaxError::default(), Vec::new());
        for part in &partitions {
            let metric = verify::search_metric(job, clip, &part.nodes);
            let found = if part.searched.is_empty() {
                verify::measure(job, &metric, &decoded)
            } else {
                let searched = part.searched.iter().map(|&input| &inputs[input]).collect();
                let mut draft = Draft::new(job, searched, &part.times, source.frame_rate)?;
                let state = FrameState::new(job, source, &given, part, &metric.probes, &draft);
                let gaps = GapCheck::new(job, &metric, &given, &draft);
                let mut search = Search::new(job, settings, state, gaps, &mut draft);
                let verdict = self.search_until_inside(part, &metric, &mut search, &mut draft, &mut decoded)?;
                groups.push(draft.group);
                verdict
            };
            worst = worst.max(found.max);
            misses.extend(found.misses);
        }
        if let Some(node) = verify::wrong_scalar(job, source, &decoded) {
            misses.push(MaxError { clip, node, share: 1.5, ..Default::default() });
        }
        groups[1..].sort_by_key(|group| group.tracks[0].slot);
        Ok((ClipStream { groups, borrowed }, worst, misses))
    }

    /// Runs a partition's search until the times between its frames pass too.
    fn search_until_inside(
        &self,
        part: &Partition,
        metric: &ErrorMetric,
        search: &mut Search,
        draft: &mut Draft,
        decoded: &mut Clip,
    ) -> Result<Measurement> {
        let &Self { job, clip, pool, .. } = self;
        let mut round = 0;
        loop {
            if let Err(Unmet { joint, frame, error }) = search.run(draft) {
                let share = (error / metric.probes[joint].limit).max(1.5);
                let miss = MaxError { error, share, clip, node: part.nodes[joint], time: draft.times[frame] };
                return Ok(Measurement { max: miss, misses: vec![miss] });
            }
            add_curves(job, std::slice::from_ref(&draft.group), pool, &[], decoded)?;
            let found = search.gaps.verdict(decoded).unwrap_or_else(|| verify::measure(job, metric, decoded));
            if found.misses.is_empty() || round == TIGHTENINGS.len() {
                return Ok(found);
            }
            search.tighten(draft, found.misses.iter().map(|miss| miss.time), found.max.share, round);
            round += 1;
        }
    }
}

/// Adds to `clip` what a decoder makes of these groups and loans.
fn add_curves(job: &Job, groups: &[Group], pool: &SharedTracks, borrowed: &[Borrowed], clip: &mut Clip) -> Result<()> {
    let own = Unpacked::new(groups, &job.slots, &job.skeleton)?;
    ClipTracks::new(&job.slots, &own, &pool.tracks, borrowed)?.add_curves(&job.skeleton, clip);
    Ok(())
}
