//! `animc convert`.

use std::path::PathBuf;

use animc_converter::{Destination, Input};
use animc_core::Result;

use crate::disk::{self, Changes};
use crate::flags::target::TargetArgs;
use crate::flags::{EditArgs, ReadArgs, WriteArgs};
use crate::report::{Reporter, Status};

#[derive(Debug, clap::Args)]
pub struct Args {
    input: PathBuf,
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    let options = args.write.options(Some(&args.output))?;
    let loaded = args.read.load(&args.input, options.needs_model(), reporter)?;
    let asset = args.edit.edits().apply(loaded.asset)?;
    let existing = args.output.is_dir().then(|| args.output.clone());
    let destination = Destination { stem: Input::stem_of(&args.input), existing };
    let mut written = animc_converter::write(&asset, &options, &destination)?;
    args.target.add_scripts(&asset, &options, &destination, &mut written)?;
    reporter.warn_all(&written.warnings);
    let mut changes = Changes::protecting(&loaded.files);
    changes.put(&args.output, written.content)?;
    for (suffix, content) in written.beside {
        changes.put(&disk::beside(&args.output, &suffix), content)?;
    }
    changes.commit()?;
    written.accuracy.iter().for_each(|accuracy| reporter.line(accuracy));
    Ok(Status::Done)
}
