//! Shows an asset as a web page, a contact sheet or a GIF. Internal to animc: it may change freely.

mod framing;
mod page;
mod picture;
mod scene;
mod style;

pub use framing::View;
pub use page::{is_own_page, page};
pub use picture::{Picture, PictureOptions, contact_sheet, gif};
pub use scene::{Against, Scene, Subject, Target, Zone};
