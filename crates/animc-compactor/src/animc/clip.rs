//! One clip: quantise, decode, measure, and tighten what missed.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use animc_core::measure::Worst;
use animc_core::{Clip, Diagnostic, Result};
use animc_format::codec::{Borrowed, ClipStream, Group, Motion, Property, Unpacked};
use glam::DVec3;
use rayon::prelude::*;

use super::analysis::{CONSTANT_STEP, Draft};
use super::lanes::{self, Lane, Tightening};
use super::parts::{self, Part};
use super::search::{Search, Stuck, TIGHTENINGS};
use super::settings::Settings;
use super::share::Pool;
use super::stage::Stage;
use super::verify::{self, Gauge, Miss};
use super::{Job, quantise};

/// How often the tracks outside the search may be tightened.
const ATTEMPTS: usize = 16;

/// The stream of clip number `clip`, which is the `nth` that the pool knows.
pub(super) fn compact(job: &Job, clip: usize, lanes: &[Lane], pool: &Pool, nth: usize) -> Result<(ClipStream, Miss)> {
    let portfolio = Settings::portfolio(job.options);
    let search = |&settings: &Settings| Attempt { job, settings, clip, pool }.until_inside(lanes, &pool.loans[nth]);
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
    pool: &'a Pool,
}

impl Attempt<'_> {
    fn until_inside(&self, lanes: &[Lane], loans: &BTreeMap<usize, Borrowed>) -> Result<(ClipStream, Miss)> {
        let &Self { job, clip, .. } = self;
        let (mut lanes, mut loans) = (Cow::Borrowed(lanes), loans.clone());
        let mut tightening = Tightening::new();
        let mut closest = None;
        for _ in 0..ATTEMPTS {
            let (stream, worst, misses) = self.once(&lanes, &loans)?;
            if misses.is_empty() {
                return Ok((stream, worst));
            }
            closest = Some(worst);
            let mut overshoots: BTreeMap<usize, f64> = BTreeMap::new();
            for miss in misses {
                for node in job.asset.rig.lineage(miss.worst.node) {
                    overshoots.entry(node).and_modify(|share| *share = share.max(miss.share)).or_insert(miss.share);
                }
            }
            for (&node, share) in &overshoots {
                *tightening.entry(node).or_insert(1.0) *= (0.85 / share).max(0.25);
            }
            loans.retain(|&slot, _| !overshoots.contains_key(&job.slots[slot].node));
            lanes = Cow::Owned(lanes::of_clip(job, clip, &tightening));
        }
        Err(closest.map_or_else(|| Diagnostic::new("no attempt was made"), |miss| miss.refusal(job)))
    }

    /// The stream, its worst error, and its misses.
    fn once(&self, lanes: &[Lane], loans: &BTreeMap<usize, Borrowed>) -> Result<(ClipStream, Miss, Vec<Miss>)> {
        let &Self { job, settings, clip, pool } = self;
        let source = &job.asset.clips[clip];
        let borrowed: Vec<Borrowed> = lanes.iter().filter_map(|lane| loans.get(&lane.slot)).copied().collect();
        let mut free: Vec<bool> = lanes.iter().map(|lane| !loans.contains_key(&lane.slot)).collect();
        let parts = parts::cut(job, clip, lanes, &free);
        parts.iter().flat_map(|part| &part.led).for_each(|&lane| free[lane] = false);

        let plain: Vec<&Lane> = lanes.iter().zip(free).filter_map(|(lane, free)| free.then_some(lane)).collect();
        let share = if parts.iter().any(|part| !part.led.is_empty()) { 0.5 } else { 1.0 };
        let (mut groups, _) = plain_groups(job, &plain, source.frame_rate, share)?;
        let mut given = Clip::new("");
        add_curves(job, &groups, pool, &borrowed, &mut given)?;

        let mut decoded = given.clone();
        let (mut worst, mut misses) = (Miss::default(), Vec::new());
        let ends = source
            .tracks
            .values()
            .flat_map(|tracks| tracks.key_times())
            .map(|times| (times[0], times[times.len() - 1]));
        let span = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        for part in &parts {
            let gauge = Gauge::new(job, source, part, lanes, span, parts.len() == 1);
            let (part_worst, part_misses) = if part.led.is_empty() {
                gauge.judge(job, clip, part, &decoded)
            } else {
                let mut draft = Draft::new(
                    job,
                    part.led.iter().map(|&lane| &lanes[lane]).collect(),
                    &part.times,
                    source.frame_rate,
                )?;
                let mut search = Search::new(
                    job,
                    settings,
                    Stage::new(job, source, &given, part, &gauge, &draft),
                    &gauge.times,
                    &mut draft,
                );
                let verdict = self.lead(part, &gauge, &mut search, &mut draft, &mut decoded)?;
                groups.push(draft.group);
                verdict
            };
            worst = worst.max(part_worst);
            misses.extend(part_misses);
        }
        if let Some(node) = verify::wrong_scalar(job, source, &decoded) {
            misses.push(Miss { worst: Worst { clip, node, ..Default::default() }, share: 1.5 });
        }
        groups[1..].sort_by_key(|group| group.tracks[0].slot);
        Ok((ClipStream { groups, borrowed }, worst, misses))
    }

    /// Runs a part's search until the times between its frames pass too.
    fn lead(
        &self,
        part: &Part,
        gauge: &Gauge,
        search: &mut Search,
        draft: &mut Draft,
        decoded: &mut Clip,
    ) -> Result<(Miss, Vec<Miss>)> {
        let &Self { job, clip, pool, .. } = self;
        let mut round = 0;
        loop {
            if let Err(Stuck { actor, frame, error }) = search.run(draft) {
                let worst = Worst { error, clip, node: part.nodes[actor], time: draft.times[frame] };
                let miss = Miss { worst, share: (error / gauge.limits[actor]).max(1.5) };
                return Ok((miss, vec![miss]));
            }
            add_curves(job, std::slice::from_ref(&draft.group), pool, &[], decoded)?;
            let (worst, misses) = gauge.judge(job, clip, part, decoded);
            if misses.is_empty() || round == TIGHTENINGS.len() {
                return Ok((worst, misses));
            }
            search.tighten(draft, misses.iter().map(|miss| miss.worst.time), worst.share, round);
            round += 1;
        }
    }
}

/// Adds to `clip` what a decoder makes of these groups and loans.
fn add_curves(job: &Job, groups: &[Group], pool: &Pool, borrowed: &[Borrowed], clip: &mut Clip) -> Result<()> {
    let own = Unpacked::new(groups, &job.slots, &job.skeleton)?;
    Motion::new(&job.slots, &own, &pool.tracks, borrowed)?.add_curves(&job.skeleton, clip);
    Ok(())
}

/// Quantises lanes with no look at the pose, to within about `share` of the tolerance. It gives the group of
/// constants and then one for each list of times, and which lanes each holds.
pub(super) fn plain_groups(
    job: &Job,
    lanes: &[&Lane],
    frame_rate: Option<f64>,
    share: f64,
) -> Result<(Vec<Group>, Vec<Vec<usize>>)> {
    let mut members: Vec<Vec<usize>> = vec![Vec::new()];
    let mut group_of: HashMap<_, usize> = HashMap::new();
    for (index, lane) in lanes.iter().enumerate() {
        let clock = || (lane.stepped, lane.times.iter().map(|time| time.to_bits()).collect::<Vec<_>>());
        let group = if lane.moves() { *group_of.entry(clock()).or_insert(members.len()) } else { 0 };
        members.resize_with(members.len().max(group + 1), Vec::new);
        members[group].push(index);
    }

    let chains = chain_lengths(job, lanes);
    let quantise = |(index, members): (usize, &Vec<usize>)| {
        let times = if index == 0 { &[0.0][..] } else { &lanes[members[0]].times };
        let mut draft = Draft::new(job, members.iter().map(|&member| lanes[member]).collect(), times, frame_rate)?;
        for (track, lane) in members.iter().map(|&member| lanes[member]).enumerate() {
            let steps = match lane.property {
                Property::Visibility => DVec3::splat(0.5),
                Property::Scalar(_) => lane.allowance * 1.6,
                _ if !lane.moves() => lane.allowance * CONSTANT_STEP,
                // Errors along a chain add up as a random walk does.
                _ => lane.allowance * share / f64::from(chains[&lane.node]).sqrt(),
            };
            draft.set_steps(track, steps);
        }
        draft.choose_prediction(job);
        quantise::plainly(job, &mut draft);
        Ok(draft.group)
    };
    Ok((members.iter().enumerate().map(quantise).collect::<Result<_>>()?, members))
}

/// For each node with a moving lane, the most such slots on one chain through it.
fn chain_lengths(job: &Job, lanes: &[&Lane]) -> BTreeMap<usize, u32> {
    let slots: BTreeSet<usize> =
        lanes.iter().filter(|lane| lane.moves() && lane.poses()).map(|lane| lane.slot).collect();
    let mut depths: BTreeMap<usize, u32> = BTreeMap::new();
    slots.into_iter().for_each(|slot| *depths.entry(job.slots[slot].node).or_default() += 1);
    let above = |node: usize| job.asset.rig.lineage(node).skip(1).find(|above| depths.contains_key(above));
    let links: Vec<(usize, usize)> = depths.keys().filter_map(|&node| Some((node, above(node)?))).collect();
    for &(node, above) in &links {
        depths.insert(node, depths[&node] + depths[&above]);
    }
    for &(node, above) in links.iter().rev() {
        depths.insert(above, depths[&node].max(depths[&above]));
    }
    depths
}
