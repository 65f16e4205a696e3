//! Reads FBX, binary and ASCII, through ufbx. Internal to animc: it may change freely.
//!
//! A fault in the nodes or the takes is an error; one in the look is a warning.

mod bind_pose;
mod load;
mod materials;
mod maths;
mod meshes;
mod nodes;
mod takes;

use std::collections::BTreeSet;

use animc_core::{Asset, Clip, Diagnostic, Result};
use animc_files::name_list;
use animc_reader::{LinkedFiles, ReadLog, Source};

/// Reads a file, and its meshes and materials if `with_model`. `stem` is the file's name without its extension.
pub fn read(bytes: &[u8], stem: &str, files: &LinkedFiles, with_model: bool, log: &mut ReadLog) -> Result<Source> {
    let budget = load::memory_budget(bytes.len());
    let scene = load::scene(bytes, with_model, budget, &mut log.warnings)?;
    let nodes = nodes::read(&scene)?;
    let clips = takes::read(&scene, &nodes, stem, budget)?;
    log.warnings.extend(constraint_warning(&scene, &nodes, &clips));
    let mut meshes = Default::default();
    if with_model {
        let looks = materials::read(&scene, stem, files, &mut log.warnings);
        meshes = meshes::read(&scene, &nodes, looks, &mut log.warnings);
        log.files.extend(files.opened());
    }
    let mut asset = Asset::new(nodes.rig.clone(), clips);
    bind_pose::rest_in_bind_pose(&scene, &nodes, &mut asset);
    Source::new(asset, meshes)
}

/// Exporters bake what constraints do, unless they are told not to. A constrained node with no keys shows that.
fn constraint_warning(scene: &ufbx::Scene, nodes: &nodes::Nodes, clips: &[Clip]) -> Option<Diagnostic> {
    let keyed: BTreeSet<u32> =
        scene.anim_layers.iter().flat_map(|layer| &layer.anim_props).map(|prop| prop.element.element_id).collect();
    let active = scene.constraints.iter().filter(|constraint| constraint.active && constraint.weight > 0.0);
    let constrained = active.filter_map(|constraint| constraint.node.as_ref().or(constraint.ik_end_node.as_ref()));
    let still = constrained.filter(|node| !keyed.contains(&node.element.element_id));
    let names = name_list(still.filter_map(|node| Some(nodes.rig.nodes[nodes.place(node)?].name.as_str())));
    let warning = Diagnostic::new(format!("constraints are not solved, so these nodes do not follow theirs: {names}"));
    let warning = warning.with_code("unsupported").with_cure("export it with the animation baked");
    (!names.is_empty() && !clips.is_empty()).then_some(warning)
}
