//! `animc compact`.

use std::path::{Path, PathBuf};

use animc_addon::copy;
use animc_bedrock::Pack;
use animc_converter::{BedrockOptions, Family, Input, OutputFormat, is_worth_compacting};
use animc_core::{Diagnostic, Result};
use animc_files::{Content, Folder, has_extension};

use crate::batch;
use crate::conversion::Conversion;
use crate::disk::{self, Lock, real_path};
use crate::flags::{AnimcArgs, ForceArgs};
use crate::plan::{self, Job, Source};
use crate::report::{Reporter, Status};

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("destination").required(true))]
#[command(after_help = "Examples:
  animc compact boxer.animc -o small.animc --tolerance 5mm
  animc compact my_pack --in-place   drops the keys that the motion does not need
  animc compact my_pack --check      exit 1 if that would be worth it")]
pub struct Args {
    /// .animc files, Bedrock packs or animation files, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The output, or a folder for the outputs
    #[arg(short, long, value_name = "PATH", group = "destination")]
    output: Option<PathBuf>,

    /// Replace the inputs
    #[arg(long, group = "destination")]
    in_place: bool,

    /// Write nothing, and exit 1 if even half the tolerance would save more than a tenth
    #[arg(long, group = "destination")]
    check: bool,

    #[command(flatten)]
    force: ForceArgs,

    #[command(flatten)]
    search: AnimcArgs,

    /// The geometry to measure on, by identifier or file [default: those of the entities that play each animation]
    #[arg(long, value_name = "ID|FILE", help_heading = "Bedrock inputs")]
    geometry: Option<String>,

    /// Follow the links in a pack that lead out of its folder
    #[arg(long, help_heading = "Bedrock inputs")]
    allow_outside: bool,

    /// A pack that supplies geometry which the input lacks, such as the game's (repeatable)
    #[arg(long = "base", value_name = "PACK", help_heading = "Bedrock inputs")]
    bases: Vec<PathBuf>,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    let jobs = plan_jobs(args, reporter)?;
    let (mut entries, mut status) = (Vec::new(), Status::Done);
    let report = |job: &Job, (conversion, worth_saving): (Conversion, Option<f64>)| {
        entries.push(conversion.report(reporter));
        if let Some(saved) = worth_saving {
            reporter.line(format_args!("{}: --in-place would save {:.0}%", job.input.display(), saved * 100.0));
            status = Status::Findings;
        }
    };
    batch::run(&jobs, true, reporter, |job| compact(job, args, reporter), report);
    reporter.json(serde_json::json!({ "conversions": entries }));
    Ok(status)
}

fn plan_jobs(args: &Args, reporter: &Reporter) -> Result<Vec<Job>> {
    let mut sources = plan::sources(&args.inputs, reporter);
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    sources.retain(|Source { path, subfolder }| {
        let earlier_output = args.output.as_ref().is_some_and(|output| real_path(path).starts_with(real_path(output)));
        subfolder.is_none()
            || !earlier_output && (path.is_dir() || has_extension(path, &["animc", "mcpack", "mcaddon"]))
    });
    let job = |source: &Source, output: &Path| Job {
        joined: Vec::new(),
        input: source.path.clone(),
        output: output.to_owned(),
        stem: Input::stem_of(&source.path),
        is_named: args.output.as_deref().is_none_or(|named| named == output),
    };
    let jobs = match (&args.output, &sources[..]) {
        (_, []) => return Err(Diagnostic::new("no .animc file and no pack was found").with_cure(CONVERT_OTHERS)),
        (None, _) => return Ok(sources.iter().map(|source| job(source, &source.path)).collect()),
        (Some(output), [pack @ Source { subfolder: None, path }]) if path.is_dir() => vec![job(pack, output)],
        (Some(file), _) if !plan::names_a_folder(file) => vec![job(plan::only_source(&sources, file)?, file)],
        (Some(folder), _) => sources.iter().map(|source| job(source, &source.place_in(folder))).collect(),
    };
    if let Some(job) = jobs.iter().find(|job| real_path(&job.input) == real_path(&job.output)) {
        return Err(disk::overwrites_input(&job.output).with_cure("give --in-place to replace it"));
    }
    Ok(plan::without_clashes(jobs, reporter))
}

const CONVERT_OTHERS: &str = "`animc convert` makes a small file from glTF, a dump or a .blend";

/// Compacts one input. Under `--check` it gives the share that this saves, if that is worth it.
fn compact(job: &Job, args: &Args, reporter: &Reporter) -> Result<(Conversion, Option<f64>)> {
    let _lock = Lock::take(std::slice::from_ref(&job.output), reporter);
    let input = Input::open(&job.input)?;
    let is_kept = |named| match named {
        OutputFormat::Animc => input.format.family == Family::Animc,
        OutputFormat::Bbmodel => input.format.family == Family::Blockbench,
        other => other == OutputFormat::Mcaddon && (input.is_archive() || input.is_folder()),
    };
    if let Some(named) = args.output.as_deref().and_then(OutputFormat::of_path).filter(|&named| !is_kept(named)) {
        let message = format!("`compact` keeps an input's format, and -o asks for .{}", named.name());
        return Err(Diagnostic::new(message).with_cure("`animc convert` changes the format"));
    }
    let options =
        args.search.options(if input.format.is_bedrock() { OutputFormat::Bedrock } else { OutputFormat::Animc });
    let read = BedrockOptions {
        geometry: args.geometry.clone(),
        bases: args.bases.clone(),
        allow_outside: args.allow_outside,
        ..Default::default()
    };
    let (mut written, saved) = animc_converter::compact(&input, &read, &options)?;
    let is_worth_it = args.check && is_worth_compacting(&input, &read, &options, saved)?;
    written.details.insert("saved".to_owned(), saved.into());
    if let Content::Folder(mut changes) = written.content {
        let pack = Pack::from_folder(&job.input, args.allow_outside)?;
        written.companion = copy::update_packs(&job.input, &pack, &mut changes, args.in_place)?;
        written.content = folder_output(job, &pack, changes, args)?;
    }
    if args.check {
        written.warnings.retain(|warning| warning.code() != Some("lossy-twice"));
    }

    let protected = if args.in_place { &[] } else { std::slice::from_ref(&job.input) };
    let mut changes = args.force.changes(protected, args.allow_outside);
    let conversion = Conversion::stage(job, input.size(), written, &mut changes)?;
    if !args.check {
        changes.commit()?;
    }
    Ok((conversion, is_worth_it.then_some(saved)))
}

/// The output for a folder of packs, of which `changes` holds the files that were compacted.
fn folder_output(job: &Job, pack: &Pack, changes: Folder, args: &Args) -> Result<Content> {
    if args.output.is_none() {
        return Ok(Content::Folder(copy::whole(pack, changes, None)?));
    }
    pack.outside_links(true).next().map_or(Ok(()), Err)?;
    let inner_output = Some(real_path(&job.output)).filter(|output| !real_path(&job.input).starts_with(output));
    let whole = copy::whole(pack, changes, inner_output.as_deref())?;
    if is_archive(job) {
        return animc_addon::zip_copy(&whole.files).map(Content::File);
    }
    copy::onto_folder(pack, whole, &job.output, args.force.on_edit()).map(Content::Folder)
}

/// Whether the user has named an archive as the output.
fn is_archive(job: &Job) -> bool {
    job.is_named && has_extension(&job.output, &["mcpack", "mcaddon", "zip"]) && !job.output.is_dir()
}
