//! What every format needs: text, JSON, images, legal names and outputs. Internal to animc: it may change freely.

mod destination;
mod disk;
mod folder;
pub mod image;
pub mod json;
mod listing;
pub mod names;
mod output;
mod pattern;
pub mod record;
pub mod strict_json;
pub mod text;

pub use destination::Destination;
pub use disk::{MAX_INPUT_BYTES, files_under, has_extension, is_hidden, read_file, read_start, resolved};
pub use folder::{FolderBuilder, OnEdit};
pub use listing::{counted, name_list, note_listing, unknown_name, warning_listing};
pub use output::{Accuracy, Content, Folder, Written};
pub use pattern::Pattern;
