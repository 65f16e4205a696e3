//! The contact sheet: moments of each clip side by side.

use animc_core::{Clip, Diagnostic, Result};
use animc_files::image::encode_png;
use rayon::prelude::*;

use super::canvas::Canvas;
use super::frame::Painter;
use super::{Picture, PictureOptions, caption, left_out};
use crate::framing::Framing;
use crate::{Scene, style};

const CELL: [u16; 2] = [200, 220];
const COLUMNS: usize = 6;
const GAP: usize = 6;
const HEADING: usize = 28;
const MAX_PIXELS: usize = 12_000_000;

/// A PNG with a row of frames for each clip.
pub fn contact_sheet(scene: &Scene, options: &PictureOptions) -> Result<Picture> {
    let (clips, painter) = (scene.subject.clips(), Painter::new(scene, options.view));
    let size = options.size.unwrap_or(CELL).map(usize::from);
    let wanted = options.frames.unwrap_or(if clips.len() == 1 { 2 * COLUMNS } else { COLUMNS });
    let frames = |clip: &Clip| if clip.duration > 0.0 { wanted } else { 1 };
    let columns = clips.iter().map(frames).max().unwrap_or(1).min(COLUMNS);
    let width = GAP + columns * (size[0] + GAP);
    let mut tops = vec![0];
    for clip in clips.iter() {
        let bottom = tops[tops.len() - 1] + HEADING + frames(clip).div_ceil(columns) * (size[1] + GAP);
        if bottom * width > MAX_PIXELS {
            break;
        }
        tops.push(bottom);
    }
    let shown = tops.len() - 1;
    if shown == 0 {
        let message = format!("the sheet would have more than the limit of {MAX_PIXELS} pixels");
        return Err(Diagnostic::new(message).with_code("limit").with_cure("give a smaller --size or fewer --frames"));
    }
    let mut sheet = Canvas::new(width, tops[shown], style::PAPER);
    for (index, clip) in clips[..shown].iter().enumerate() {
        let framing = Framing::of(&scene.subject, std::slice::from_ref(clip));
        let end = sheet.write([GAP + 2, tops[index] + 8], width - 2 * GAP, &caption(scene, index), style::INK);
        let about = format!("  {:.2} s, {}", clip.duration, clip.looping.name());
        sheet.write([end, tops[index] + 8], width, &about, style::FAINT_INK);
        let count = frames(clip);
        let step = clip.duration / (count.max(2) - 1) as f64;
        let cell = |frame: usize| {
            let elapsed = step * frame as f64;
            let mut cell = painter.paint(index, clip, clip.start + elapsed, &framing, size);
            cell.write([6, 4], size[0], &format!("{elapsed:.2} s"), style::FAINT_INK);
            let events =
                clip.events.iter().filter(|event| ((event.time - clip.start) / step).round() as usize == frame);
            let names = Vec::from_iter(events.map(|event| event.payload.as_str())).join(", ");
            cell.write([6, size[1].saturating_sub(20)], size[0].saturating_sub(12), &names, style::ACCENT);
            cell
        };
        for (frame, cell) in (0..count).into_par_iter().map(cell).collect::<Vec<_>>().iter().enumerate() {
            sheet.paste(
                [GAP + frame % columns * (size[0] + GAP), tops[index] + HEADING + frame / columns * (size[1] + GAP)],
                cell,
            );
        }
    }
    Ok(Picture { bytes: encode_png(&sheet.to_texture())?, warnings: left_out(scene, shown) })
}
