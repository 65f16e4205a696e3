//! What `convert` and `build` write and tell for `--deploy`.

use animc_addon::Deployed;
use animc_core::{Diagnostic, Result};
use animc_files::Content;
use serde_json::{Value, json};

use crate::disk::Changes;
use crate::report::{Reporter, path_json};

#[derive(Debug)]
pub struct DeployReport {
    line: String,
    next_step: String,
    pub entry: Value,
    warnings: Vec<Diagnostic>,
}

impl DeployReport {
    /// Adds both packs to `changes`, and keeps what there is to say about them.
    pub fn stage(deployed: Deployed, changes: &mut Changes) -> Result<Self> {
        let Deployed { game, packs, is_new, next_step, warnings } = deployed;
        let [resources, behavior] = packs.each_ref().map(|(path, _)| path.clone());
        for (path, folder) in packs {
            changes.put(&path, Content::Folder(folder))?;
        }
        let names = [&resources, &behavior].map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        let line = format!("deployed {} to {}", names.join(" and "), game.folder.display());
        let entry = json!({
            "game": path_json(&game.folder),
            "resource_pack": path_json(&resources),
            "behavior_pack": path_json(&behavior),
            "new": is_new,
            "next": next_step,
        });
        Ok(Self { line, next_step, entry, warnings })
    }

    pub fn print(&self, reporter: &Reporter) {
        reporter.warn_all(&self.warnings);
        reporter.line(&self.line);
        reporter.line(format_args!("next: {}", self.next_step));
    }
}
