//! `animc init`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Result};
use animc_files::Pattern;
use animc_project::{KindReport, config};
use serde_json::json;

use crate::flags::{EditArgs, KindArgs, ReadArgs, RigArgs};
use crate::report::{Reporter, Status, path_json};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  animc init fox.glb --kind mob   writes animc.toml in this folder; then run `animc build`")]
pub struct Args {
    /// Anything that animc reads
    #[arg(value_name = "FILE")]
    input: PathBuf,

    /// The entity's identifier [default: from the input's name]
    #[arg(long, value_name = "NAMESPACE:ID")]
    name: Option<String>,

    /// Make the clips whose name matches loop, which glTF cannot say (repeatable)
    #[arg(long = "loop", value_name = "GLOB")]
    looping: Vec<Pattern>,

    #[command(flatten)]
    kind: KindArgs,

    #[command(flatten)]
    edit: EditArgs,

    #[command(flatten)]
    rig: RigArgs,

    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    let path = Path::new(config::FILE_NAME);
    let exists = || {
        let help = "edit it, or run `animc init` in another folder";
        Diagnostic::new("this folder has a project already").with_cure(help).in_file(path)
    };
    if path.symlink_metadata().is_ok() {
        return Err(exists());
    }
    let mut setup = args.kind.setup(&args.input, &args.edit, args.read.options(true)?);
    setup.write.name.clone_from(&args.name);
    setup.transforms.edits.looping.clone_from(&args.looping);
    args.rig.add_to(&mut setup)?;
    let project = setup.project()?;
    let mut loader = setup.loader(&project);
    let entity = loader.entity(0);
    reporter.warn_all(&loader.warnings);
    let entity = entity?;

    let text = setup.text(Some(&entity))?;
    File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())).map_err(|error| {
        match error.kind() {
            ErrorKind::AlreadyExists => exists(),
            _ => Diagnostic::new(format!("cannot write it: {error}")).in_file(path),
        }
    })?;

    let report = entity.plan.as_ref().map(|plan| &plan.report);
    reporter.line(format_args!("{} -> {}; run `animc build`", args.input.display(), path.display()));
    reporter.table("<<", &report.map(KindReport::rows).unwrap_or_default());
    reporter.json(json!({"input": path_json(&args.input), "output": path_json(path)}));
    reporter.json(report.map(KindReport::json).unwrap_or_default().into());
    Ok(Status::Done)
}
