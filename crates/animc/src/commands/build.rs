//! `animc build`.

use std::path::{Path, PathBuf};

use animc_addon::{Game, PackVersion};
use animc_converter::is_own_output;
use animc_core::{Diagnostic, Length, Result};
use animc_project::{Build, BuildOptions, Loader, Mixture, Output, Project, Report, config, packs_of};
use serde_json::{Value, json};

use crate::deploy::DeployReport;
use crate::disk::{Changes, Lock};
use crate::flags::{OverwriteArgs, ReadArgs};
use crate::report::{Reporter, Status, counted, path_json, size};
use crate::watch;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  animc build                    the animc.toml in this folder or above it
  animc build samples/opponent   the one in that folder
  animc build --deploy --watch   into the game, at each save
  animc build --check            exit 1 if an output is stale")]
pub struct Args {
    /// The project file or its folder [default: the nearest animc.toml, from here upwards]
    #[arg(value_name = "animc.toml")]
    project: Option<PathBuf>,

    /// Build again whenever the project or one of its files is saved
    #[arg(long)]
    watch: bool,

    /// Also put the packs into Bedrock Edition's development folders, or those under COM_MOJANG
    #[arg(long, conflicts_with = "into")]
    deploy: bool,

    /// Write nothing, and exit 1 if an output is missing or stale
    #[arg(long)]
    check: bool,

    /// Merge the Bedrock files into the packs DIR/RP and DIR/BP, and write no other output
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,

    /// The version of the Bedrock packs, in place of the project's pack_version
    #[arg(long, value_name = "X.Y.Z")]
    pack_version: Option<PackVersion>,

    /// Print the JSON schema of animc.toml, for editors
    #[arg(long, conflicts_with_all = ["project", "watch", "check", "into", "deploy"])]
    schema: bool,

    #[command(flatten)]
    overwrite: OverwriteArgs,

    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    if args.schema {
        reporter.text(&format!("{:#}\n", config::schema()));
        reporter.json(config::schema());
        return Ok(Status::Done);
    }
    let path = args.project.clone().or_else(|| Project::find(Path::new(""))).ok_or_else(|| {
        Diagnostic::new("there is no animc.toml in this folder or above it")
            .with_cure("give its path, or write one with `animc init FILE`")
    })?;
    let path = if path.is_dir() { path.join(config::FILE_NAME) } else { path };
    watch::repeat(args.watch, reporter, |watched| {
        watched.push(path.clone());
        let project = Project::open(&path)?;
        let mut options = BuildOptions {
            into: args.into.clone(),
            pack_version: args.pack_version,
            on_edit: args.overwrite.on_edit(),
            game: args.deploy.then(Game::find).transpose()?,
        };
        if !args.check {
            reporter.warn_all(options.deploy_if_asked(&project).as_slice());
        }
        let output = &project.config.output;
        let has_packs =
            args.into.is_some() || options.game.is_some() || output.mcaddon.is_some() || output.bedrock.is_some();
        let mut loader = Loader::new(&project, args.read.options(has_packs || output.with_model)?);
        let _lock = Lock::take(&options.packs(&project), reporter);
        let build = animc_project::build(&mut loader, &options);
        watched.append(&mut loader.files);
        let warnings = loader.warnings.iter().enumerate();
        // A variant repeats the warnings of its base.
        warnings
            .filter(|(index, own)| !loader.warnings[..*index].contains(own))
            .for_each(|(_, own)| reporter.warn(own));
        for (path, report) in &loader.retargets {
            reporter.line(format_args!("{}: {report}", path.display()));
        }
        finish(build?, args.overwrite.changes(watched, args.read.allow_outside), args.check, reporter)
    })
}

fn finish(mut build: Build, mut changes: Changes, check: bool, reporter: &Reporter) -> Result<Status> {
    let made: Vec<bool> = build.outputs.iter().map(|output| output.content.is_some()).collect();
    let mut places = Vec::new();
    for output in &mut build.outputs {
        let parts = output.content.take().map_or(Vec::new(), |content| packs_of(&output.path, content));
        places.push(Vec::from_iter(parts.iter().map(|(path, _)| path.clone())));
        for (path, content) in parts {
            if output.is_known {
                changes.put(&path, content)?
            } else {
                changes.put_unnamed(&path, content, is_own_output)?
            }
        }
    }
    let mut deployed = None;
    if let (Some(packs), Some(game)) = (build.deployed, places.last_mut()) {
        *game = Vec::from_iter(packs.packs.iter().map(|(path, _)| path.clone()));
        deployed = Some(DeployReport::stage(packs, &mut changes)?);
    }
    let stale = changes.stale();
    if !check {
        build.cache.map_or(Ok(()), |(folder, content)| changes.put(&folder, content))?;
        changes.commit()?;
    }

    let mut entries = Vec::new();
    for (index, (output, made)) in build.outputs.iter().zip(made).enumerate() {
        let is_stale = stale.iter().any(|file| places[index].iter().any(|place| file.starts_with(place)));
        let status = match (is_stale, check) {
            (true, true) => "stale",
            (true, false) => "written",
            (false, _) => "unchanged",
        };
        reporter.line(format_args!("{} {}, {status}", output.path.display(), size(output.bytes)));
        // An add-on and its folder share their reports.
        let is_repeated = build.outputs.get(index + 1).is_some_and(|next| next.reports == output.reports);
        if made && !check && !is_repeated {
            reporter.table("<<><", &output.reports.iter().flat_map(rows).collect::<Vec<_>>());
            for (report, kind) in output.reports.iter().filter_map(|report| Some((report, report.kind.as_ref()?))) {
                reporter.line(format_args!("{}, as {}:", report.entity, kind.kind.name()));
                reporter.table("<<", &kind.rows());
            }
        }
        entries.push(output_json(output, status, made));
    }
    reporter.json(json!({ "outputs": entries }));
    if let Some(deployed) = deployed.filter(|_| !check) {
        deployed.print(reporter);
        reporter.json(json!({ "deployed": deployed.entry }));
    }
    Ok(if check && !stale.is_empty() { Status::Findings } else { Status::Done })
}

fn tolerance(report: &Report) -> Length {
    report.tolerance.parse().unwrap_or(Length::from_mm(1.0))
}

fn rows(report: &Report) -> Vec<Vec<String>> {
    let length = |metres| tolerance(report).same_unit(metres).to_string();
    let first =
        [report.entity.clone(), "clips alone".into(), length(report.clips), format!("tolerance {}", report.tolerance)];
    let gaps = report.gaps.iter().map(|gap| {
        let kind = match gap.mixture {
            Mixture::Steady => "steady mixes",
            Mixture::Partial => "partial weights",
            Mixture::Additive => "additive layers",
            Mixture::Fade => "fades",
        };
        let (states, seen) = (gap.states.join(" + "), counted(gap.combinations, "combination"));
        let bound = gap.bound.map(|bound| format!("; never over {}", length(bound))).unwrap_or_default();
        [String::new(), kind.into(), length(gap.error), format!("{} in {states}, of {seen}{bound}", gap.node)]
    });
    let look = report.look.map(|look| [String::new(), "cubes".into(), String::new(), look.to_string()]);
    [first].into_iter().chain(gaps).chain(look).map(Vec::from).collect()
}

fn output_json(output: &Output, status: &str, made: bool) -> Value {
    let entities = output.reports.iter().map(|report| {
        let mut entry = json!({"name": report.entity, "tolerance": tolerance(report).metres(), "clip_error": report.clips, "gaps": report.gaps, "look": report.look});
        report.kind.iter().flat_map(|kind| kind.json()).for_each(|(key, value)| entry[key] = value);
        entry
    });
    json!({
        "output": path_json(&output.path),
        "output_bytes": output.bytes,
        "status": status,
        "built": made,
        "entities": Value::from_iter(entities),
    })
}
