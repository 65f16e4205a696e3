//! The clips that an entity adds or changes.

use animc_core::{Asset, Clip, Event, EventKind, LoopMode, Result, Rig};
use animc_transform::ClipEdit;
use animc_transform::retarget::{Target, TargetKind};

use super::layers::named;
use super::{Loader, bone};
use crate::config::{self, At, Name, NameOr, Source};

/// In the order of the file, so a clip may start from one above it.
pub(super) fn apply(entity: &config::Entity, asset: &mut Asset, loader: &mut Loader) -> Result<()> {
    let source = &loader.project.source;
    for (name, written) in entity.clips.iter() {
        if let Some(stride) = written.stride.as_ref().filter(|stride| stride.value < 1e-3) {
            return Err(source.fault(
                stride,
                format!("{stride:?} is no stride"),
                "give the blocks of one cycle, above 0",
            ));
        }
        let from = written.from.as_ref().unwrap_or(name);
        let pick = |asset: &Asset| {
            let index = source.find("clip", from, asset.clips.iter().map(|clip| &clip.name[..]));
            index.map(|index| asset.clips[index].clone())
        };
        let mut edits = edits(name, written, &asset.rig, source)?;
        let mut clip = match &written.source {
            None => pick(asset)?,
            Some(file) => {
                let mut motion = loader.open(file, None, true)?;
                let mut only = motion.source.asset.into_inner();
                // A capture or a Mixamo download holds one clip, whatever it is called.
                if only.clips.len() != 1 || written.from.is_some() {
                    only.clips = vec![pick(&only)?];
                }
                motion.source.asset = only.validate()?;
                // A retarget plants the feet by the travel, so it is the one to take that out.
                if let Some(place) = edits.iter().position(|(edit, _)| *edit == ClipEdit::StripRootMotion(None)) {
                    edits.remove(place);
                    motion.edits.strip_root_motion = Some(None);
                }
                loader
                    .retarget(
                        motion,
                        Target::new(asset.clone(), Default::default(), TargetKind::Character),
                        &written.map,
                    )?
                    .remove(0)
            }
        };
        clip.name = name.value.clone();
        for (edit, offset) in edits {
            let warning = edit.apply(&mut clip, &asset.rig).map_err(|error| source.locate(offset, error))?;
            loader.warnings.extend(warning.map(|warning| source.locate(offset, warning)));
        }
        clip.events.retain(|_| !written.drop_events);
        for written in &written.events {
            clip.events.push(event(written, &clip, &asset.rig, source)?);
        }
        match asset.clips.iter().position(|old| old.name == clip.name) {
            Some(index) => asset.clips[index] = clip,
            None => asset.clips.push(clip),
        }
    }
    Ok(())
}

/// Each with its place in the file.
fn edits(name: &Name, written: &config::Clip, rig: &Rig, source: &Source) -> Result<Vec<(ClipEdit, usize)>> {
    let strip_root_motion = match written.strip_root_motion.as_ref().map(|root| (root, &root.value)) {
        Some((root, NameOr::Name(node))) => {
            Some((ClipEdit::StripRootMotion(Some(bone(rig, &named(root, node), source)?)), root.offset))
        }
        Some((root, NameOr::Other(true))) => Some((ClipEdit::StripRootMotion(None), root.offset)),
        _ => None,
    };
    const MODES: [LoopMode; 3] = [LoopMode::Once, LoopMode::Loop, LoopMode::Hold];
    let looping = written.looping.as_ref().map(|mode| match &mode.value {
        NameOr::Name(word) => source.find("loop mode", &named(mode, word), MODES.map(LoopMode::name).into_iter()),
        NameOr::Other(loops) => Ok(usize::from(*loops)),
    });
    let looping = looping.transpose()?.map(|mode| MODES[mode]);
    let edits = [
        written.trim.as_ref().map(|span| (ClipEdit::Trim(span.value), span.offset)),
        written.speed.as_ref().map(|factor| (ClipEdit::Speed(factor.value), factor.offset)),
        written.reverse.then_some((ClipEdit::Reverse, name.offset)),
        written.mirror.then_some((ClipEdit::Mirror, name.offset)),
        strip_root_motion,
        written.close_loop.as_ref().map(|seconds| (ClipEdit::CloseLoop(seconds.value), seconds.offset)),
        looping.map(|mode| (ClipEdit::Looping(mode), name.offset)),
    ];
    Ok(edits.into_iter().flatten().collect())
}

fn event(written: &At<config::Event>, clip: &Clip, rig: &Rig, source: &Source) -> Result<Event> {
    let kinds = [
        (EventKind::Sound, &written.sound),
        (EventKind::Particle, &written.particle),
        (EventKind::Marker, &written.marker),
        (EventKind::Molang, &written.molang),
    ];
    let given: Vec<_> = kinds.into_iter().filter_map(|(kind, payload)| Some((kind, payload.as_ref()?))).collect();
    let [(kind, payload)] = given[..] else {
        return Err(source.fault(written, "an event is of one kind", "give one of sound, particle, marker and molang"));
    };
    if !(0.0..=clip.duration).contains(&written.time) {
        let help = format!("the clip lasts {:.3} s", clip.duration);
        return Err(source.fault(written, "the event is outside its clip", help));
    }
    let locator = written.locator.as_ref().map(|name| bone(rig, name, source)).transpose()?;
    Ok(Event::new(clip.start + written.time, kind, payload).with_locator(locator))
}
