//! Shows an input as a web page, a contact sheet or a GIF. Internal to animc: it may change freely.
//!
//! [`load`] reads the inputs into a [`Scene`], which [`page`], [`contact_sheet`] and [`gif`] draw.

mod compare;
mod framing;
mod load;
mod page;
mod picture;
mod scene;
mod style;

pub use framing::View;
pub use load::{Aim, Request, load, source_of_kind};
pub use page::{Reload, is_own_page, page};
pub use picture::{Picture, PictureOptions, contact_sheet, gif};
pub use scene::{Against, Scene, Subject, Target, Zone};
