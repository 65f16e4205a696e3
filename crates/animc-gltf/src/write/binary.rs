//! The binary chunk, with the views and accessors that describe it.

use std::collections::HashMap;

use gltf::json::accessor::{FLOAT, Type};
use gltf::json::buffer::{ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER};
use serde_json::{Value, json};

/// What an accessor is for. Each use has a view of its own, as glTF demands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Times,
    Values,
    Positions,
    Normals,
    Uvs,
    Indices,
}

#[derive(Default)]
pub(super) struct Binary {
    /// The content of each view; an image has no usage.
    views: Vec<(Option<Usage>, Vec<u8>)>,
    accessors: Vec<Value>,
    /// Equal data is stored once.
    known: HashMap<(Usage, u32, usize, Vec<u8>), usize>,
}

/// The finished chunk.
pub(super) struct Packed {
    pub bytes: Vec<u8>,
    pub views: Vec<Value>,
    pub accessors: Vec<Value>,
}

impl Binary {
    pub fn floats<const N: usize>(&mut self, usage: Usage, elements: &[[f32; N]]) -> usize {
        let bytes = elements.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        let index = self.accessor(usage, FLOAT, N, elements.len(), bytes);
        if matches!(usage, Usage::Times | Usage::Positions) {
            for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
                let bound = |axis| elements.iter().map(|element| element[axis]).reduce(pick).map(f64::from);
                self.accessors[index][key] = (0..N).map(bound).collect();
            }
        }
        index
    }

    /// `count` elements of `width` components each.
    pub fn accessor(&mut self, usage: Usage, component: u32, width: usize, count: usize, bytes: Vec<u8>) -> usize {
        *self.known.entry((usage, component, width, bytes)).or_insert_with_key(|(.., bytes)| {
            let view = self.views.iter().position(|(found, _)| *found == Some(usage)).unwrap_or_else(|| {
                self.views.push((Some(usage), Vec::new()));
                self.views.len() - 1
            });
            let shape = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4][width - 1];
            let offset = append(&mut self.views[view].1, bytes);
            self.accessors.push(
                json!({"bufferView": view, "byteOffset": offset, "componentType": component, "count": count, "type": shape}),
            );
            self.accessors.len() - 1
        })
    }

    /// Gives the image's view.
    pub fn image(&mut self, bytes: Vec<u8>) -> usize {
        self.views.push((None, bytes));
        self.views.len() - 1
    }

    pub fn pack(self) -> Packed {
        let mut bytes = Vec::new();
        let describe = |(usage, content): &(Option<Usage>, Vec<u8>)| {
            let mut view = json!({"buffer": 0, "byteOffset": append(&mut bytes, content), "byteLength": content.len()});
            match usage {
                Some(usage @ (Usage::Positions | Usage::Normals | Usage::Uvs)) => {
                    view["byteStride"] = json!(if *usage == Usage::Uvs { 8 } else { 12 });
                    view["target"] = json!(ARRAY_BUFFER);
                }
                Some(Usage::Indices) => view["target"] = json!(ELEMENT_ARRAY_BUFFER),
                _ => {}
            }
            view
        };
        let views = self.views.iter().map(describe).collect();
        Packed { bytes, views, accessors: self.accessors }
    }
}

/// Gives the offset, a multiple of four.
fn append(buffer: &mut Vec<u8>, bytes: &[u8]) -> usize {
    let offset = buffer.len().next_multiple_of(4);
    buffer.resize(offset, 0);
    buffer.extend_from_slice(bytes);
    offset
}
