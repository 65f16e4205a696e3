//! Buffers and their views, each loaded or decompressed when it is first needed.

use std::cell::{Cell, OnceCell};

use animc_core::{Diagnostic, Result};
use animc_reader::LinkedFiles;
use meshoptimizer_rs::{Error as MeshoptError, Workspace, codec};

use super::document::{Document, Meshopt, Whole};
use super::uri;
use super::{fault, lookup};

/// How much a document may load from other files and decompress, in all.
const MAX_LOADED_BYTES: usize = 512 << 20;

pub(super) struct Buffers<'a> {
    pub document: &'a Document<'a>,
    binary: Option<&'a [u8]>,
    files: &'a LinkedFiles,
    loaded: Vec<OnceCell<Result<Vec<u8>>>>,
    decompressed: Vec<OnceCell<Result<Vec<u8>>>>,
    allowance: Cell<usize>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document<'a>, binary: Option<&'a [u8]>, files: &'a LinkedFiles) -> Self {
        let loaded = vec![OnceCell::new(); document.buffers.len()];
        let decompressed = vec![OnceCell::new(); document.buffer_views.len()];
        Self { document, binary, files, loaded, decompressed, allowance: Cell::new(MAX_LOADED_BYTES) }
    }

    /// The bytes of a view, and its stride if it has one. `owner` gives the pointer of what names it.
    pub fn view(&self, index: Whole, owner: impl Fn() -> String) -> Result<(&[u8], Option<usize>)> {
        let view = lookup(&self.document.buffer_views, index, "buffer view", owner)?;
        let pointer = || format!("/bufferViews/{}", index.0);
        let bytes = match view.extensions.as_ref().and_then(|extensions| extensions.meshopt.as_ref()) {
            Some(packed) => {
                let decoded = self.decompressed[index.get()].get_or_init(|| self.decompress(packed, &pointer()));
                decoded.as_ref().map_err(Diagnostic::clone)?
            }
            None => self.range(view.buffer, view.byte_offset, view.byte_length, pointer)?,
        };
        Ok((bytes, view.byte_stride.map(Whole::get).filter(|&stride| stride > 0)))
    }

    /// The content of an image's URI.
    pub fn file(&self, uri: &str) -> Result<Vec<u8>> {
        let bytes = uri::load(self.files, uri, self.allowance.get() + 1)?;
        self.spend(bytes.len())?;
        Ok(bytes)
    }

    fn spend(&self, bytes: usize) -> Result<()> {
        let left = self.allowance.get().checked_sub(bytes).ok_or_else(|| {
            let message = format!("the file's data is more than the limit of {} MiB", MAX_LOADED_BYTES >> 20);
            Diagnostic::new(message).with_code("limit").with_cure("export it without its meshes, or in parts")
        })?;
        self.allowance.set(left);
        Ok(())
    }

    fn range(&self, buffer: Whole, offset: Whole, length: Whole, owner: impl Fn() -> String) -> Result<&[u8]> {
        let bytes = self.buffer(buffer, &owner)?;
        bytes.get(offset.get()..).and_then(|rest| rest.get(..length.get())).ok_or_else(|| {
            let (length, offset, size) = (length.0, offset.0, bytes.len());
            let message =
                format!("{length} bytes from byte {offset} do not fit in buffer {}, which has {size}", buffer.0);
            fault("structure", owner(), message)
        })
    }

    fn buffer(&self, index: Whole, owner: impl Fn() -> String) -> Result<&[u8]> {
        let buffer = lookup(&self.document.buffers, index, "buffer", owner)?;
        let pointer = || format!("/buffers/{}", index.0);
        let Some(uri) = &buffer.uri else {
            let binary = self.binary.filter(|_| index.0 == 0);
            return binary.ok_or_else(|| fault("structure", pointer(), "the buffer has no URI and no GLB chunk"));
        };
        let loaded = self.loaded[index.get()].get_or_init(|| {
            self.spend(buffer.byte_length.get())?;
            uri::load(self.files, &uri.0, buffer.byte_length.get())
        });
        loaded.as_deref().map_err(|error| error.clone().at_pointer(pointer()))
    }

    fn decompress(&self, packed: &Meshopt, pointer: &str) -> Result<Vec<u8>> {
        let source = self.range(packed.buffer, packed.byte_offset, packed.byte_length, || pointer.to_owned())?;
        let (count, stride) = (packed.count.get(), packed.byte_stride.get());
        self.spend(count.saturating_mul(stride)).map_err(|error| error.at_pointer(pointer))?;
        let filter = packed.filter.as_deref().unwrap_or("NONE");
        decode_meshopt(source, count, stride, &packed.mode, filter).map_err(|error| {
            let message =
                format!("its meshopt data (mode {:?}, filter {filter:?}) does not decode: {error}", packed.mode);
            fault("structure", pointer, message).with_cure("export the file again, without compression if need be")
        })
    }
}

fn decode_meshopt(
    source: &[u8],
    count: usize,
    stride: usize,
    mode: &str,
    filter: &str,
) -> Result<Vec<u8>, MeshoptError> {
    let workspace = &mut Workspace::default();
    let mut bytes = match mode {
        "ATTRIBUTES" => codec::decode_vertex_buffer(count, stride, source, workspace),
        "TRIANGLES" => codec::decode_index_buffer(count, stride, source, workspace),
        "INDICES" => codec::decode_index_sequence(count, stride, source, workspace),
        _ => Err(MeshoptError::InvalidParameter),
    }?;
    match filter {
        "NONE" => Ok(()),
        "OCTAHEDRAL" => codec::decode_filter_oct(&mut bytes, count, stride, workspace),
        "QUATERNION" => codec::decode_filter_quat(&mut bytes, count, stride, workspace),
        "EXPONENTIAL" => codec::decode_filter_exp(&mut bytes, count, stride, workspace),
        "COLOR" => codec::decode_filter_color(&mut bytes, count, stride, workspace),
        _ => Err(MeshoptError::InvalidParameter),
    }?;
    Ok(bytes)
}
