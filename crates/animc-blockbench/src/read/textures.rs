//! The images that faces show. Only those inside the project are read, and never one that a path names.

use std::collections::BTreeMap;

use animc_core::limits::MAX_TEXTURE_SIDE;
use animc_core::{Diagnostic, Texture};
use animc_files::image::decode_image;
use animc_files::json::Kind;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use glam::DVec2;

use super::dialect::Dialect;
use super::fields::{Fields, Result};

const NO_TEXTURE: [u8; 4] = [176, 176, 176, 255];
const DEFAULT_RESOLUTION: f64 = 16.0;
/// The longest side of the grey image that stands in for a missing one.
const LARGEST_GREY: f64 = 256.0;

/// One of a project's textures, or the grey of faces that have none.
pub(super) struct Page<'a> {
    /// `None` for the grey.
    fields: Option<Fields<'a>>,
    /// The width and the height that its UVs count in.
    pub uv_size: DVec2,
}

pub(super) struct Textures<'a> {
    /// The grey comes last.
    pub pages: Vec<Page<'a>>,
    by_uuid: BTreeMap<&'a str, usize>,
    /// Of a face that names none.
    default: usize,
}

impl<'a> Textures<'a> {
    pub fn read(root: Fields<'a>, dialect: Dialect) -> Result<Self> {
        let size = |fields: Fields<'_>, keys: [&str; 2], default: DVec2| {
            let side =
                |axis: usize| Ok(fields.number(keys[axis])?.filter(|&side| side >= 1.0).unwrap_or(default[axis]));
            Result::Ok(DVec2::new(side(0)?, side(1)?))
        };
        let mut resolution = DVec2::splat(DEFAULT_RESOLUTION);
        if let Some(stated) = root.object("resolution")? {
            resolution = size(stated, ["width", "height"], resolution)?;
        }
        let (mut pages, mut by_uuid, mut chosen) = (Vec::new(), BTreeMap::new(), None);
        for (index, fields) in root.objects("textures")?.into_iter().enumerate() {
            let own_size = size(fields, ["uv_width", "uv_height"], resolution)?;
            pages.push(Page { fields: Some(fields), uv_size: if dialect.is_generic { own_size } else { resolution } });
            by_uuid.insert(fields.text("uuid")?, index);
            chosen = chosen.or(fields.is_on("use_as_default")?.then_some(index));
        }
        let default = chosen.unwrap_or(if dialect.is_generic { pages.len() } else { 0 });
        pages.push(Page { fields: None, uv_size: resolution });
        Ok(Self { pages, by_uuid, default })
    }

    /// The page that a face shows; `None` if the face is removed.
    pub fn page_of(&self, face: Option<Fields<'_>>) -> Option<usize> {
        let named = match face.and_then(|face| face.0.get("texture")).map(|json| &json.kind) {
            Some(Kind::Null) => return None,
            Some(&Kind::Number(index)) if index >= 0.0 => Some(index as usize),
            Some(Kind::String(text)) => self.by_uuid.get(text.as_str()).copied().or_else(|| text.parse().ok()),
            _ => None,
        };
        Some(named.filter(|&page| page < self.pages.len() - 1).unwrap_or(self.default))
    }

    /// The image of each of these pages.
    ///
    /// # Errors
    /// If they hold more texels than one texture may.
    pub fn images(&self, pages: &[usize], warnings: &mut Vec<Diagnostic>) -> animc_core::Result<Vec<Texture>> {
        let mut room = (MAX_TEXTURE_SIDE as usize).pow(2);
        let mut images = Vec::new();
        for page in pages.iter().map(|&page| &self.pages[page]) {
            let image = page.image().unwrap_or_else(|warning| {
                warnings.push(warning);
                page.grey()
            });
            room = room.checked_sub(image.rgba.len() / 4).ok_or_else(|| {
                let message = format!("the textures together are over {MAX_TEXTURE_SIDE} texels a side");
                Diagnostic::new(message).with_code("limit").with_cure("scale them down")
            })?;
            images.push(page.first_frame(image));
        }
        Ok(images)
    }
}

impl Page<'_> {
    pub fn name(&self) -> &str {
        self.fields.and_then(|fields| fields.text("name").ok()).unwrap_or_default()
    }

    pub fn repeats(&self) -> bool {
        self.fields.is_some_and(|fields| fields.text("wrap_mode") == Ok("repeat"))
    }

    pub fn grey(&self) -> Texture {
        let size = (self.uv_size * (LARGEST_GREY / self.uv_size.max_element()).min(1.0)).ceil();
        Texture::plain(size.x as u32, size.y as u32, NO_TEXTURE)
    }

    fn image(&self) -> animc_core::Result<Texture> {
        let Some(fields) = self.fields else { return Ok(self.grey()) };
        let source = fields.text("source").unwrap_or_default();
        let about = |warning: Diagnostic| warning.about(format_args!("the texture {:?} is grey", self.name()));
        let Some((_, encoded)) = source.strip_prefix("data:").and_then(|url| url.split_once(";base64,")) else {
            let warning = Diagnostic::new("it is not inside the project, and its path is not followed");
            let help = "turn on Embed Textures in Blockbench's settings and save again, or name a PNG with --texture";
            return Err(about(warning.with_code("missing-texture").with_cure(help)));
        };
        let bytes = STANDARD_NO_PAD.decode(encoded.trim().trim_end_matches('=')).map_err(|_| {
            about(Diagnostic::new("its base64 is damaged").with_code("image").with_cure("save the project again"))
        })?;
        decode_image(self.name(), &bytes).map_err(about)
    }

    /// An image that is a whole number of times too tall for its UVs is a strip of frames.
    fn first_frame(&self, mut image: Texture) -> Texture {
        let frame_height = f64::from(image.width) * self.uv_size.y / self.uv_size.x;
        if frame_height.fract() == 0.0 && frame_height >= 1.0 && f64::from(image.height) % frame_height == 0.0 {
            image.height = frame_height as u32;
            image.rgba.truncate(image.width as usize * image.height as usize * 4);
        }
        image
    }
}
