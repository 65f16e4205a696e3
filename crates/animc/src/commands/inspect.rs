//! `animc inspect`.

use std::path::PathBuf;

use animc_converter::{Input, ReadLog, SizeShare, size_shares};
use animc_core::{Asset, Clip, Result, Role};
use animc_transform::retarget::{self, Pair};
use animc_transform::{Source, Transforms};
use serde_json::{Value, json};

use crate::flags::{ReadArgs, RigArgs};
use crate::report::{Reporter, Status, counted, path_json, size};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  animc inspect boxer.animc
  animc inspect walk.glb --rig player      which bone follows which
  animc inspect my_pack --entity demo:boxer --json")]
pub struct Args {
    /// Anything that animc reads
    file: PathBuf,

    #[command(flatten)]
    rig: RigArgs,

    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    let input = Input::open(&args.file)?;
    let read = args.read.options(true)?;
    let mut document = animc_converter::read(&input, &read)?;
    let mut log = ReadLog::default();
    let Source { asset, meshes } = &document.source;
    let humanoid = retarget::humanoid_parts(asset, meshes);
    let mut pairing = None;
    let bones = animc_addon::Options { rig: args.rig.geometry()?, ..Default::default() }.target();
    if let Some(target) = bones.map_or_else(|| args.rig.character(&read, &mut log), |bones| Ok(Some(bones)))? {
        let (report, losses) = retarget::explain(asset, meshes, &target, &args.rig.map()?)?;
        log.warnings.extend(losses.unwrap_or_else(|error| vec![error]));
        pairing = Some(report);
    }
    let loaded = Transforms::default().apply(document.source, &mut log.warnings)?.0;
    document.warnings.extend(log.warnings.into_iter().map(|warning| warning.in_file(&args.file)));
    reporter.warn_all(&document.warnings);
    let (asset, parts) = (&*loaded, size_shares(&input, &loaded)?);

    let mut facts = vec![input.format.name.to_owned(), size(input.size())];
    facts.extend([counted(asset.rig.nodes.len(), "node"), counted(asset.clips.len(), "clip")]);
    if let Some(model) = &asset.model {
        let (width, height) = (model.texture.width, model.texture.height);
        facts.push(format!("{} on a {width}x{height} texture", counted(model.cubes.len(), "cube")));
    }
    reporter.line(format_args!("{}: {}", args.file.display(), facts.join(", ")));
    let sections = [
        ("Rig", "<<", rig_rows(asset)),
        ("Humanoid", "<<", humanoid.iter().map(|(part, node)| vec![part.clone(), asset.rig.label(*node)]).collect()),
        ("Pairing", "<<<", pairing.iter().flat_map(|report| &report.pairs).map(pair_row).collect()),
        ("Clips", "<>><>><", (0..asset.clips.len()).map(|clip| clip_row(asset, clip)).collect()),
        ("Events", "<><<<", event_rows(asset)),
        ("Bytes", "<>>", part_rows(&parts)),
    ];
    for (title, align, rows) in sections.iter().filter(|(.., rows)| !rows.is_empty()) {
        reporter.text(&format!("\n{title}\n"));
        reporter.table(align, rows);
    }
    let mut json = to_json(&input, asset, &parts);
    json["humanoid"] = humanoid.iter().map(|(part, node)| json!({"part": part, "node": node})).collect();
    json["retarget"] = pairing.as_ref().map(retarget::Report::to_json).into();
    reporter.json(json);
    Ok(Status::Done)
}

/// The tree, in ASCII so that every console and log shows it.
fn rig_rows(asset: &Asset) -> Vec<Vec<String>> {
    let (rig, children) = (&asset.rig, asset.rig.children());
    let mut cubes = vec![0; rig.nodes.len()];
    asset.model.iter().flat_map(|model| &model.cubes).for_each(|cube| cubes[cube.node] += 1);
    let roots = (0..rig.nodes.len()).rev().filter(|&node| rig.nodes[node].parent.is_none());
    // Each node with the lines that pass it on its left, and its own branch.
    let mut pending: Vec<(usize, String, &str)> = roots.map(|root| (root, String::new(), "")).collect();
    let mut rows = Vec::new();
    while let Some((index, lines, branch)) = pending.pop() {
        let node = &rig.nodes[index];
        let notes = [
            (node.role != Role::Object).then(|| node.role.name().to_owned()),
            (!node.visible).then(|| "hidden".to_owned()),
            (cubes[index] > 0).then(|| counted(cubes[index], "cube")),
        ];
        let notes: Vec<String> = notes.into_iter().flatten().collect();
        rows.push(vec![format!("{lines}{branch}{}", rig.label(index)), notes.join(", ")]);
        let lines = lines + &branch.replace(['`', '-'], " ");
        for (from_last, &child) in children[index].iter().rev().enumerate() {
            pending.push((child, lines.clone(), if from_last == 0 { "`-" } else { "|-" }));
        }
    }
    rows
}

fn pair_row(pair: &Pair) -> Vec<String> {
    let node = pair.node.clone().unwrap_or_else(|| "(none)".to_owned());
    vec![node, format!("-> {}", pair.bone), pair.part.clone().unwrap_or_default()]
}

fn clip_row(asset: &Asset, index: usize) -> Vec<String> {
    let clip = &asset.clips[index];
    vec![
        asset.clip_label(index),
        format!("{:.2} s", clip.duration),
        clip.frame_rate.map(|rate| format!("{} fps", (rate * 100.0).round() / 100.0)).unwrap_or_default(),
        clip.looping.name().to_owned(),
        counted(clip.tracks.len(), "node"),
        counted(clip.key_count(), "key"),
        if clip.start == 0.0 { String::new() } else { format!("starts at {:.3} s", clip.start) },
    ]
}

fn event_rows(asset: &Asset) -> Vec<Vec<String>> {
    let events =
        asset.clips.iter().enumerate().flat_map(|(index, clip)| clip.events.iter().map(move |event| (index, event)));
    let rows = events.map(|(clip, event)| {
        let locator = event.locator.map(|node| format!("at {}", asset.rig.label(node))).unwrap_or_default();
        let kind = event.kind.name().to_owned();
        vec![asset.clip_label(clip), format!("{:.2} s", event.time), kind, event.payload.clone(), locator]
    });
    rows.collect()
}

fn part_rows(parts: &[SizeShare]) -> Vec<Vec<String>> {
    let whole = parts.iter().map(|part| part.bytes).sum::<u64>().max(1) as f64;
    let row = |part: &SizeShare| {
        vec![part.name.clone(), size(part.bytes), format!("{:.1}%", part.bytes as f64 / whole * 100.0)]
    };
    parts.iter().map(row).collect()
}

fn to_json(input: &Input, asset: &Asset, parts: &[SizeShare]) -> Value {
    let nodes = asset.rig.nodes.iter().map(|node| {
        json!({
            "name": node.name,
            "parent": node.parent,
            "role": node.role.name(),
            "visible": node.visible,
            "translation": node.rest.translation.to_array(),
            "rotation": node.rest.rotation.to_array(),
            "scale": node.rest.scale.to_array(),
        })
    });
    let model = asset.model.as_ref().map(|model| {
        json!({
            "cubes": model.cubes.len(),
            "stand_ins": model.cubes.iter().filter(|cube| cube.stand_in).count(),
            "texture": [model.texture.width, model.texture.height],
        })
    });
    json!({
        "file": path_json(&input.path),
        "format": input.format.name,
        "bytes": input.size(),
        "nodes": nodes.collect::<Value>(),
        "clips": asset.clips.iter().map(clip_json).collect::<Value>(),
        "model": model,
        "parts": parts.iter().map(|part| json!({ "name": part.name, "bytes": part.bytes })).collect::<Value>(),
    })
}

fn clip_json(clip: &Clip) -> Value {
    let events = clip.events.iter().map(|event| {
        json!({ "time": event.time, "kind": event.kind.name(), "payload": event.payload, "locator": event.locator })
    });
    json!({
        "name": clip.name,
        "start": clip.start,
        "duration": clip.duration,
        "frame_rate": clip.frame_rate,
        "loop": clip.looping.name(),
        "nodes": clip.tracks.keys().collect::<Vec<_>>(),
        "keys": clip.key_count(),
        "events": events.collect::<Value>(),
    })
}
