//! `animc diff`.

use std::path::{Path, PathBuf};

use animc_converter::diff::{Comparison, PackComparison, Side, compare, compare_logic, compare_packs};
use animc_converter::formats::animc;
use animc_converter::{Input, Loaded, OutputFormat};
use animc_core::measure::DEFAULT_SHELL;
use animc_core::{Length, Result};
use animc_transform::Transforms;
use serde_json::{Value, json};

use crate::flags::{EditArgs, ReadArgs};
use crate::report::{Reporter, Status, accuracy_json, counted};

/// How many names one line of text lists. `--json` has all.
const LISTED: usize = 12;

#[derive(Debug, clap::Args)]
#[command(after_help = "--clip, --scale, --look and the other edits apply to A, as they did when it was converted.
For an add-on of --kind or of a project, use `animc preview --against`.

Examples:
  animc diff boxer.glb boxer.animc
  animc diff boxer.blend boxer.mcaddon --clip jab --tolerance 0.05px")]
pub struct Args {
    /// Anything that animc reads; usually the source
    a: PathBuf,

    /// The same motion in any form
    b: PathBuf,

    /// Exit 1 if they are further apart than this [default: 1mm; with Bedrock 0.1px]
    #[arg(long, value_name = "LEN")]
    tolerance: Option<Length>,

    /// How far from each node the error is measured [default: 10cm]
    #[arg(long, value_name = "LEN")]
    shell: Option<Length>,

    #[command(flatten)]
    edit: EditArgs,

    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    let inputs = [Input::open(&args.a)?, Input::open(&args.b)?];
    let bedrock = inputs.iter().filter(|input| input.format.has_cube_bones()).count();
    let options = args.read.options(bedrock > 0 || args.edit.needs_model())?;
    let load = |input: &Input, transforms: &Transforms| -> Result<Loaded> {
        let loaded = animc_converter::load(input, &options, transforms)?;
        reporter.warn_all(&loaded.warnings);
        Ok(loaded)
    };
    let transforms = args.edit.transforms();
    let edits = &transforms.edits;
    let some_clips = !edits.clips.is_empty();
    let tolerance = args.tolerance.unwrap_or(OutputFormat::Bedrock.default_tolerance());
    let shell = args.shell.unwrap_or(DEFAULT_SHELL);
    let is_unedited = !some_clips
        && edits.scale.is_none()
        && edits.height.is_none()
        && !edits.ground
        && edits.facing == Default::default()
        && edits.looping.is_empty()
        && edits.strip_root_motion.is_none();
    if is_unedited && let Some(packs) = compare_packs(&inputs, &options, tolerance, shell)? {
        report_packs(&packs, [&args.a, &args.b], reporter);
        return Ok(if packs.is_same() { Status::Done } else { Status::Findings });
    }
    let loaded = [
        load(&inputs[0], &transforms)?,
        load(&inputs[1], &Transforms { cubes: transforms.cubes.clone(), ..Transforms::default() })?,
    ];
    let tolerance = match (bedrock, args.tolerance) {
        (0, None) => {
            animc::default_tolerance(&loaded[usize::from(inputs[0].format.family > inputs[1].format.family)].asset)
        }
        _ => tolerance,
    };
    let side = |index: usize| Side {
        asset: &loaded[index].asset,
        euler: Some(&loaded[index].euler),
        format: inputs[index].format,
        whole: index == 0 || !some_clips,
    };
    let mut comparison = compare(side(0), side(1), tolerance, shell)?;
    let differences = if is_unedited { compare_logic(&inputs, &options)? } else { Vec::new() };
    comparison.same &= differences.is_empty();
    differences.iter().for_each(|difference| reporter.line(format_args!("{difference}")));
    print(&comparison, [&args.a, &args.b], reporter);
    let mut report = to_json(&comparison);
    report["differences"] = json!(differences);
    reporter.json(report);
    Ok(if comparison.same { Status::Done } else { Status::Findings })
}

fn report_packs(packs: &PackComparison, paths: [&Path; 2], reporter: &Reporter) {
    let mut definitions = Vec::new();
    for changed in &packs.changed {
        match &changed.motion {
            Some(motion) if motion.same => reporter.line(format_args!("{}: {}", changed.name, motion.worst)),
            Some(motion) => {
                reporter.line(format_args!("{}:", changed.name));
                print(motion, paths, reporter);
            }
            None => {}
        }
        changed.differences.iter().for_each(|difference| reporter.line(format_args!("{}: {difference}", changed.name)));
        let motion = changed.motion.as_ref().map(to_json);
        definitions.push(json!({ "name": changed.name, "same": changed.is_same(), "motion": motion, "differences": changed.differences }));
    }
    for (names, path) in packs.unpaired.iter().zip(paths).filter(|(names, _)| !names.is_empty()) {
        reporter.line(format_args!("only in {}: {}", path.display(), animc_files::name_list(names)));
    }
    let differing = packs.changed.iter().filter(|changed| !changed.is_same()).count();
    let (verdict, paired) = (if packs.is_same() { "same" } else { "different" }, packs.changed.len() + packs.unchanged);
    reporter.line(format_args!(
        "{verdict}: {} of the {} in both packs play alike",
        paired - differing,
        counted(paired, "definition")
    ));
    let worst = packs.changed.iter().filter_map(|changed| Some(&changed.motion.as_ref()?.worst));
    reporter.json(json!({
        "same": packs.is_same(),
        "worst": worst.max_by(|a, b| a.error.metres().total_cmp(&b.error.metres())).map(accuracy_json),
        "changed": definitions,
        "unchanged": packs.unchanged,
        "only_in_a": { "definitions": packs.unpaired[0] },
        "only_in_b": { "definitions": packs.unpaired[1] },
    }));
}

fn print(comparison: &Comparison, paths: [&Path; 2], reporter: &Reporter) {
    let rows = comparison.clips.iter().map(|clip| {
        let ([a, b], worst) = (&clip.names, &clip.worst);
        let place = (worst.error.metres() > 0.0).then(|| format!("{} at {:.2} s", worst.node, worst.time));
        vec![if a == b { a.clone() } else { format!("{a} = {b}") }, worst.error.to_string(), place.unwrap_or_default()]
    });
    reporter.table("<><", &rows.collect::<Vec<_>>());
    for clip in &comparison.clips {
        clip.differences.iter().for_each(|difference| reporter.line(format_args!("{}: {difference}", clip.names[0])));
    }
    for (kind, unpaired) in [("clip", &comparison.unpaired_clips), ("node", &comparison.unpaired_nodes)] {
        for (names, path) in unpaired.iter().zip(paths).filter(|(names, _)| !names.is_empty()) {
            let (count, more) = (counted(names.len(), kind), if names.len() > LISTED { ", ..." } else { "" });
            let listed = names[..names.len().min(LISTED)].join(", ");
            reporter.line(format_args!("{count} only in {}: {listed}{more}", path.display()));
        }
    }
    let worst = &comparison.worst;
    let within = if worst.error.metres() <= worst.tolerance.metres() { "within" } else { "over" };
    let verdict = if comparison.same { "same" } else { "different" };
    // The error of the rest poses alone would look like a good result.
    if comparison.clips.is_empty() && comparison.unpaired_clips.iter().any(|clips| !clips.is_empty()) {
        return reporter.line(format_args!("{verdict}: no clip has a partner, so no motion was compared"));
    }
    let measure = if comparison.from_rest { ", measured from rest" } else { "" };
    reporter.line(format_args!("{verdict}: {worst}, {within} {}{measure}", worst.tolerance));
}

fn to_json(comparison: &Comparison) -> Value {
    let clips = comparison.clips.iter().map(|clip| {
        let [a, b] = &clip.names;
        json!({ "a": a, "b": b, "worst": accuracy_json(&clip.worst), "differences": clip.differences })
    });
    let only_in =
        |side: usize| json!({ "clips": comparison.unpaired_clips[side], "nodes": comparison.unpaired_nodes[side] });
    json!({
        "same": comparison.same,
        "worst": accuracy_json(&comparison.worst),
        "from_rest": comparison.from_rest,
        "clips": clips.collect::<Value>(),
        "only_in_a": only_in(0),
        "only_in_b": only_in(1),
    })
}
