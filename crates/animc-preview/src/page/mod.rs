//! The page: one HTML file that holds its data and its script, and asks the network for nothing.

mod data;
mod frame_rate;
mod graph;
mod mesh;
mod pool;

use std::hash::{DefaultHasher, Hash, Hasher};

use animc_core::{Diagnostic, Result};
use animc_files::record::fingerprint;

use crate::framing::View;
use crate::scene::Scene;

const CHECKSUM: &str = "<!-- animc checksum ";
const BODY: &str = include_str!("../../assets/page.html");
const STYLE: &str = include_str!("../../assets/page.css");
/// They share one scope, and each uses only those before it.
const SCRIPTS: [&str; 17] = [
    include_str!("../../assets/maths.js"),
    include_str!("../../assets/pose.js"),
    include_str!("../../assets/session.js"),
    include_str!("../../assets/camera.js"),
    include_str!("../../assets/shaders.js"),
    include_str!("../../assets/mesh.js"),
    include_str!("../../assets/stage.js"),
    include_str!("../../assets/overlay.js"),
    include_str!("../../assets/view.js"),
    include_str!("../../assets/lists.js"),
    include_str!("../../assets/timeline.js"),
    include_str!("../../assets/panels.js"),
    include_str!("../../assets/parameters.js"),
    include_str!("../../assets/state.js"),
    include_str!("../../assets/keyboard.js"),
    include_str!("../../assets/layout.js"),
    include_str!("../../assets/main.js"),
];
const RELOADER: &str = include_str!("../../assets/reload.js");

/// Whether a page loads itself again whenever its file changes.
#[derive(Clone, Copy, Debug)]
pub enum Reload<'a> {
    Never,
    /// With the reason, if the last save could not be read and the scene is an earlier one.
    OnChange(Option<&'a Diagnostic>),
}

pub fn page(scene: &Scene, view: View, reload: Reload) -> Result<String> {
    let mut document = data::document(scene, view)?;
    if let Reload::OnChange(Some(failure)) = reload {
        document["failure"] = failure.to_string().into();
    }
    // `<` only occurs inside JSON's strings, and without it no name can end the script or open a comment.
    let data = document.to_string().replace('<', "\\u003c");
    let title = scene.subject.name.replace('&', "&amp;").replace('<', "&lt;");
    let (frames, reloader) = if let Reload::OnChange(_) = reload {
        let mut hasher = DefaultHasher::new();
        data.hash(&mut hasher);
        ("; frame-src 'self' file:", format!("<script data-stamp=\"{:x}\">\n{RELOADER}</script>\n", hasher.finish()))
    } else {
        ("", String::new())
    };
    let scripts = mixer_script(!document["graph"].is_null()) + &SCRIPTS.join("\n");
    let page = format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:{frames}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title} · animc</title>
{reloader}<style>
{STYLE}</style>
</head>
<body>
{BODY}<script type="application/json" id="data">{data}</script>
<script type="module">
{scripts}</script>
</body>
</html>
"#
    );
    // A checkout on Windows may have given the assets other line ends.
    let page = page.replace("\r\n", "\n");
    Ok(format!("{page}{CHECKSUM}{} -->\n", fingerprint(page.as_bytes())))
}

/// Defines `Mixer`: the class that add-ons run on the server, in a scope of its own.
fn mixer_script(is_needed: bool) -> String {
    if !is_needed {
        return "const Mixer = Object;\n".to_owned();
    }
    let lines = animc_project::PLAYER_SCRIPTS.iter().flat_map(|script| script.lines());
    let body: Vec<&str> =
        lines.filter(|line| !line.starts_with("import ")).map(|line| line.trim_start_matches("export ")).collect();
    format!("const Mixer = (() => {{\n{}\nreturn Player;\n}})();\n", body.join("\n"))
}

/// Whether a file is a page of animc's that nobody has changed. Those of version 0.1 end in no checksum.
pub fn is_own_page(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    match text.rsplit_once(CHECKSUM) {
        Some((page, checksum)) => checksum.trim_end() == format!("{} -->", fingerprint(page.as_bytes())),
        None => {
            text.starts_with("<!doctype html>\n")
                && text.contains(" · animc</title>\n")
                && text.ends_with("</script>\n</body>\n</html>\n")
        }
    }
}
