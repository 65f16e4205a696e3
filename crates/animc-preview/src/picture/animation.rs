//! The GIF: each clip in turn.

use animc_core::{Diagnostic, LoopMode, Result};
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use rayon::prelude::*;

use super::canvas::Canvas;
use super::frame::Painter;
use super::palette::Palette;
use super::{Picture, PictureOptions, caption, left_out};
use crate::framing::Framing;
use crate::{Scene, style};

const SIZE: [u16; 2] = [480, 400];
/// GIF counts in hundredths of a second, which 25 frames a second fill exactly.
const FRAME_HUNDREDTHS: u16 = 4;
const FRAME_SECONDS: f64 = FRAME_HUNDREDTHS as f64 / 100.0;
/// How long the last pose of a clip that does not loop stays.
const REST_HUNDREDTHS: u16 = 40;
const MAX_FRAMES: usize = 1500;
/// Frames that the colours are chosen from.
const SAMPLE_FRAMES: usize = 12;
const UNCHANGED: u8 = u8::MAX;

#[derive(Clone, Copy)]
struct FrameTime {
    clip: usize,
    elapsed: f64,
    hundredths: u16,
}

/// A GIF that plays the clips at their own speed, for ever.
pub fn gif(scene: &Scene, options: &PictureOptions) -> Result<Picture> {
    let (clips, painter) = (scene.subject.clips(), Painter::new(scene, options.view));
    let (moments, warnings) = schedule(scene);
    let clips = &clips[..=moments[moments.len() - 1].clip];
    let own = Vec::from_iter(clips.chunks(1).map(|clip| Framing::of(&scene.subject, clip)));
    // One camera for all keeps the picture still from clip to clip.
    let can_share = own.iter().all(|framing| framing.anchor.is_none() && framing.first_person.is_none());
    let shared = can_share.then(|| Framing::of(&scene.subject, clips));
    let size = options.size.unwrap_or(SIZE);
    let paint = |moment: &FrameTime| -> Canvas {
        let (clip, [width, height]) = (&clips[moment.clip], size.map(usize::from));
        let framing = shared.as_ref().unwrap_or(&own[moment.clip]);
        let mut canvas = painter.paint(moment.clip, clip, clip.start + moment.elapsed, framing, [width, height]);
        canvas.write(
            [12, height.saturating_sub(28)],
            width.saturating_sub(24),
            &caption(scene, moment.clip),
            style::INK,
        );
        let played = if clip.duration > 0.0 { moment.elapsed / clip.duration } else { 0.0 };
        canvas.fill([0, height - 3], [(played * width as f64) as usize, 3], style::ACCENT);
        canvas
    };
    let samples: Vec<Canvas> = moments.par_iter().step_by(moments.len().div_ceil(SAMPLE_FRAMES)).map(paint).collect();
    let palette = Palette::choose(samples.iter().flat_map(Canvas::bytes));
    let batches = moments.chunks(SAMPLE_FRAMES).flat_map(|batch| batch.par_iter().map(paint).collect::<Vec<_>>());
    let bytes = encode(size, palette, batches.zip(moments.iter().map(|moment| moment.hundredths)));
    Ok(Picture { bytes: bytes.map_err(|error| Diagnostic::new(format!("cannot write the GIF: {error}")))?, warnings })
}

/// At least one moment, and warnings for what does not fit.
fn schedule(scene: &Scene) -> (Vec<FrameTime>, Vec<Diagnostic>) {
    let mut moments = Vec::new();
    for (index, clip) in scene.subject.clips().iter().enumerate() {
        let steps = (clip.duration / FRAME_SECONDS).round() as usize;
        let cut = moments.len() + steps > MAX_FRAMES;
        if cut && index > 0 {
            return (moments, left_out(scene, index));
        }
        let moment = |elapsed, hundredths| FrameTime { clip: index, elapsed, hundredths };
        // The steps divide the clip evenly, so that a loop closes.
        moments.extend(
            (0..steps.min(MAX_FRAMES)).map(|step| moment(clip.duration * step as f64 / steps as f64, FRAME_HUNDREDTHS)),
        );
        if cut {
            let message = format!(
                "the GIF shows only the first {} s of {:?}",
                MAX_FRAMES as f64 * FRAME_SECONDS,
                scene.subject.clip_label(0)
            );
            let warning = Diagnostic::new(message).with_cure("write an .html page to see all of it");
            return (moments, [vec![warning], left_out(scene, 1)].concat());
        }
        if clip.looping != LoopMode::Loop || steps == 0 {
            moments.push(moment(clip.duration, REST_HUNDREDTHS));
        }
    }
    (moments, Vec::new())
}

fn encode(
    [width, height]: [u16; 2],
    mut palette: Palette,
    frames: impl Iterator<Item = (Canvas, u16)>,
) -> Result<Vec<u8>, EncodingError> {
    let mut table = palette.colours.concat();
    table.resize(3 * 256, 0);
    let mut encoder = Encoder::new(Vec::new(), width, height, &table)?;
    encoder.set_repeat(Repeat::Infinite)?;
    let mut shown = vec![([0; 3], UNCHANGED); usize::from(width) * usize::from(height)];
    for (canvas, delay) in frames {
        let changes = canvas.bytes().zip(&mut shown).map(|(colour, shown)| {
            let index = if colour == shown.0 && shown.1 != UNCHANGED { shown.1 } else { palette.index(colour) };
            if std::mem::replace(shown, (colour, index)).1 == index { UNCHANGED } else { index }
        });
        let frame = Frame::from_indexed_pixels(width, height, changes.collect::<Vec<_>>(), Some(UNCHANGED));
        encoder.write_frame(&Frame { delay, dispose: DisposalMethod::Keep, ..frame })?;
    }
    encoder.into_inner()
}
