//! Runs ufbx's parser within limits, and words its errors.

use animc_core::limits::MAX_DEPTH;
use animc_core::{Diagnostic, Result};
use ufbx::{AllocatorOpts, CoordinateAxes, ErrorType, LoadOpts, SceneRoot, WarningType};

const CUT_SHORT: &str = "the FBX is cut short";
const EXPORT_AGAIN: &str = "export or download it again";
/// Older versions list the children in their parents.
const FIRST_WITH_CONNECTIONS: u32 = 6000;

/// The bytes that each of ufbx's allocators may take, and the keys of all takes together. Arrays are deflated and
/// curves resampled, so a small file can ask for any amount.
pub(crate) fn memory_budget(file_bytes: usize) -> usize {
    file_bytes.saturating_mul(200).saturating_add(64 << 20).min(2 << 30)
}

pub(crate) fn allocator(memory_limit: usize) -> AllocatorOpts {
    AllocatorOpts { memory_limit, ..AllocatorOpts::default() }
}

/// The scene in glTF's axes and in metres. ufbx opens no other file.
pub(crate) fn scene(
    bytes: &[u8],
    with_model: bool,
    budget: usize,
    warnings: &mut Vec<Diagnostic>,
) -> Result<SceneRoot> {
    let options = LoadOpts {
        temp_allocator: allocator(budget),
        result_allocator: allocator(budget),
        node_depth_limit: MAX_DEPTH as u32,
        load_external_files: false,
        file_format: ufbx::FileFormat::Fbx,
        ignore_embedded: !with_model,
        clean_skin_weights: true,
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_camera_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::AdjustTransforms,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        ..LoadOpts::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(|error| fault(&error))?;
    if scene.metadata.ascii && ends_inside_a_section(bytes) {
        return Err(Diagnostic::new(CUT_SHORT).with_code("structure").with_cure(EXPORT_AGAIN));
    }
    // A text that is cut between two sections parses. Its objects then hang on nothing.
    let has_connections = || lines(bytes).any(|line| line.trim_ascii_start().starts_with(b"Connections:"));
    let lacks_connections = || scene.metadata.version >= FIRST_WITH_CONNECTIONS && !has_connections();
    if scene.metadata.ascii && (scene.nodes.len() < 2 || lacks_connections()) {
        let message = "the FBX holds no object, or is cut short before their connections";
        return Err(Diagnostic::new(message).with_code("structure").with_cure(EXPORT_AGAIN));
    }
    for warning in &scene.metadata.warnings {
        let message = match warning.type_ {
            WarningType::TruncatedArray | WarningType::IndexClamped | WarningType::MissingGeometryData => {
                format!("the FBX is damaged in part: {}", warning.description)
            }
            WarningType::UnsupportedVersion => format!("FBX version {} is not known", scene.metadata.version),
            _ => continue,
        };
        let warning = Diagnostic::new(message).with_code("structure").with_cure(EXPORT_AGAIN);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    Ok(scene)
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

/// ufbx takes the end of a text for the brace that closes its last section, and so loses connections in silence.
fn ends_inside_a_section(text: &[u8]) -> bool {
    let mut depth = 0_isize;
    for line in lines(text) {
        let mut is_quoted = false;
        for &byte in line {
            match byte {
                b'"' => is_quoted = !is_quoted,
                _ if is_quoted => {}
                b';' => break,
                b'{' => depth += 1,
                b'}' => depth -= 1,
                _ => {}
            }
        }
    }
    depth > 0
}

pub(crate) fn fault(error: &ufbx::Error) -> Diagnostic {
    let (code, message, help) = match error.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory | ErrorType::AllocationLimit => (
            "limit",
            "the FBX needs far more memory than a file of its size should".to_owned(),
            "if it is not damaged, export fewer or shorter takes",
        ),
        ErrorType::NodeDepthLimit => {
            ("limit", format!("the FBX has a chain of more than {MAX_DEPTH} nodes"), "export fewer nodes")
        }
        ErrorType::TruncatedFile | ErrorType::Io => ("structure", CUT_SHORT.to_owned(), EXPORT_AGAIN),
        ErrorType::UnsupportedVersion => {
            ("unsupported", "this version of FBX is not known".to_owned(), "export it as FBX 2020 or older")
        }
        ErrorType::Unknown => ("structure", "the FBX is damaged or cut short".to_owned(), EXPORT_AGAIN),
        _ => ("structure", format!("the FBX is damaged: {}", error.description.to_lowercase()), EXPORT_AGAIN),
    };
    Diagnostic::new(message).with_code(code).with_cure(help)
}
