//! An open file.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use animc_core::limits::MAX_KEYS;
use animc_core::{Asset, Diagnostic, Model, Result, Rig, Validated};

use crate::codec::{self, ClipStream, ClipTracks, RestPose, SharedStream, Unpacked};
use crate::container::{self, META, MODEL, MOTION, REST, Section, Tag};
use crate::meta::{self, ClipInfo};
use crate::{DecodedClip, malformed, model};

/// An `.animc` file whose checksums, rig and list of clips have been checked. It can be shared between threads.
#[derive(Debug)]
pub struct File {
    bytes: Vec<u8>,
    sections: Vec<(Tag, Range<usize>)>,
    skeleton: Arc<RestPose>,
    clips: Vec<ClipInfo>,
    shared_stream: Range<usize>,
    /// What several clips have in common, unpacked when the first is decoded.
    shared: OnceLock<Result<(SharedStream, Unpacked)>>,
}

impl File {
    /// Opens a file from its bytes. No motion is decoded yet.
    ///
    /// # Errors
    /// If the file is damaged, malformed or of a newer version.
    pub fn open(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        let sections = container::split(&bytes)?;
        let required = |tag: Tag| {
            let found = sections.iter().find(|(other, _)| *other == tag).map(|(_, range)| &bytes[range.clone()]);
            found.ok_or_else(|| malformed(format_args!("it has no {} section", tag.escape_ascii())))
        };
        let mut directory = meta::read(required(META)?, required(MOTION)?.len())?;
        codec::read_rest_pose(required(REST)?, &mut directory.rig)?;
        let trackless = directory.clips.iter().map(ClipInfo::to_clip).collect();
        let rig = Asset::new(directory.rig, trackless).validate()?.into_inner().rig;
        Ok(Self {
            bytes,
            sections,
            skeleton: Arc::new(RestPose { rig, scalar_names: directory.scalar_names }),
            clips: directory.clips,
            shared_stream: directory.shared_stream,
            shared: OnceLock::new(),
        })
    }

    /// The nodes that poses are given for, in the order of the pose buffers.
    pub fn rig(&self) -> &Rig {
        &self.skeleton.rig
    }

    /// The clips, in the order of the source.
    pub fn clips(&self) -> &[ClipInfo] {
        &self.clips
    }

    /// The first clip of that name.
    pub fn find_clip(&self, name: &str) -> Option<usize> {
        self.clips.iter().position(|clip| clip.name == name)
    }

    /// Unpacks one clip. It reads that clip's bytes and the tracks that clips share, and no other clip.
    ///
    /// # Errors
    /// If there is no such clip, or its motion is malformed.
    pub fn decode_clip(&self, clip: usize) -> Result<DecodedClip> {
        let motion = self.motion(clip)?;
        Ok(DecodedClip::new(Arc::clone(&self.skeleton), self.clips[clip].clone(), motion))
    }

    /// The boxes and their texture, if the file was written with them.
    ///
    /// # Errors
    /// If they are malformed.
    pub fn model(&self) -> Result<Option<Model>> {
        let Some(section) = self.section(MODEL) else { return Ok(None) };
        let mut asset = Asset::new(self.rig().clone(), Vec::new());
        asset.model = Some(model::read(section)?);
        Ok(asset.validate()?.into_inner().model)
    }

    /// The whole file as curves, to be edited or written in another format.
    ///
    /// # Errors
    /// If any part is malformed.
    pub fn to_asset(&self) -> Result<Validated> {
        let mut asset = Asset::new(self.rig().clone(), Vec::new());
        let mut keys = 0;
        for (index, info) in self.clips.iter().enumerate() {
            let motion = self.motion(index)?;
            keys += motion.key_count();
            if keys > MAX_KEYS {
                return Err(malformed(format_args!("it holds more than {MAX_KEYS} keys")).with_code("limit"));
            }
            let mut clip = info.to_clip();
            motion.add_curves(&self.skeleton, &mut clip);
            asset.clips.push(clip);
        }
        asset.model = self.section(MODEL).map(model::read).transpose()?;
        asset.validate()
    }

    /// Every section, those that this crate does not know included.
    pub fn sections(&self) -> impl Iterator<Item = Section<'_>> {
        self.sections.iter().map(|(tag, range)| Section { tag: *tag, bytes: &self.bytes[range.clone()] })
    }

    /// The content of one section.
    pub fn section(&self, tag: Tag) -> Option<&[u8]> {
        self.sections().find(|section| section.tag == tag).map(|section| section.bytes)
    }

    /// The bytes of motion that belong to no one clip.
    pub fn shared_motion_bytes(&self) -> usize {
        self.shared_stream.len()
    }

    /// The integers of the shared stream, for the encoder's check of what it wrote.
    #[doc(hidden)]
    pub fn shared_stream(&self) -> Result<&SharedStream> {
        self.shared().map(|(stream, _)| stream)
    }

    /// The integers of a clip's stream, likewise.
    #[doc(hidden)]
    pub fn clip_stream(&self, clip: usize) -> Result<ClipStream> {
        let info = self.clips.get(clip).ok_or_else(|| Diagnostic::new(format!("the file has no clip {clip}")))?;
        ClipStream::read(self.stream(&info.stream), self.shared_stream()?)
            .map_err(|error| error.about(format_args!("clip {:?}", info.name)))
    }

    fn stream(&self, range: &Range<usize>) -> &[u8] {
        &self.section(MOTION).unwrap_or_default()[range.clone()]
    }

    fn shared(&self) -> Result<&(SharedStream, Unpacked)> {
        let read = || {
            let stream = SharedStream::read(self.stream(&self.shared_stream), &self.skeleton)?;
            let unpacked = Unpacked::new(&stream.groups, &stream.slots, &self.skeleton)?;
            Ok((stream, unpacked))
        };
        self.shared.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    fn motion(&self, clip: usize) -> Result<ClipTracks> {
        let stream = self.clip_stream(clip)?;
        let (shared, shared_tracks) = self.shared()?;
        let own = Unpacked::new(&stream.groups, &shared.slots, &self.skeleton)?;
        ClipTracks::new(&shared.slots, &own, shared_tracks, &stream.borrowed)
    }
}
