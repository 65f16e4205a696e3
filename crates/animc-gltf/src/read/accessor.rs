//! Accessors as numbers: any component type, strided, normalised or sparse.

use animc_core::{Diagnostic, Result};
use gltf::json::accessor::{self as kinds, Type};
use gltf::json::validation::Checked;

use super::buffers::Buffers;
use super::document::{self, Sparse, Whole};
use super::{fault, lookup};

/// One accessor, whose count the caller checks against a limit before it reads.
#[derive(Clone, Copy)]
pub(super) struct Accessor<'a> {
    buffers: &'a Buffers<'a>,
    layout: &'a document::Accessor,
    index: u32,
}

/// Elements of one component type in a view.
struct Elements {
    view: Whole,
    offset: Whole,
    component: Whole,
    count: Whole,
}

impl<'a> Accessor<'a> {
    /// `owner` gives the pointer of what names it.
    pub fn find(buffers: &'a Buffers<'a>, index: Whole, owner: impl Fn() -> String) -> Result<Self> {
        let layout = lookup(&buffers.document.accessors, index, "accessor", owner)?;
        let accessor = Self { buffers, layout, index: index.0 };
        if layout.count.0 == 0 { Err(accessor.fault("the accessor's count is 0")) } else { Ok(accessor) }
    }

    pub fn count(self) -> usize {
        self.layout.count.get()
    }

    /// Numbers in an element.
    pub fn width(self) -> usize {
        match self.layout.shape {
            // It has four numbers like a VEC4, but nothing that we read may be one.
            Checked::Valid(Type::Mat2) | Checked::Invalid => 0,
            Checked::Valid(shape) => shape.multiplicity(),
        }
    }

    pub fn pointer(self) -> String {
        format!("/accessors/{}", self.index)
    }

    pub fn fault(self, message: impl Into<String>) -> Diagnostic {
        fault("structure", self.pointer(), message)
    }

    /// Refuses plain integers, whose scale nothing says.
    pub fn fractional(self, what: &str) -> Result<Self> {
        match self.layout.component_type.0 {
            kinds::FLOAT => Ok(self),
            kinds::BYTE | kinds::UNSIGNED_BYTE | kinds::SHORT | kinds::UNSIGNED_SHORT if self.layout.normalized => {
                Ok(self)
            }
            other => Err(self.fault(format!(
                "{what} must be floats or normalised 8- or 16-bit integers, not plain component type {other}"
            ))),
        }
    }

    /// Every element. `what` names them in a message.
    pub fn read<const N: usize>(self, what: &str) -> Result<Vec<[f64; N]>> {
        let layout = self.layout;
        if self.width() != N {
            let found = match layout.shape {
                Checked::Valid(shape) => format!("{shape:?}").to_uppercase(),
                Checked::Invalid => "none of SCALAR, VEC2, VEC3, VEC4, MAT2, MAT3 and MAT4, in capitals".to_owned(),
            };
            return Err(self.fault(format!("{what} need {N} numbers each, but the accessor's type is {found}")));
        }
        let (offset, component, count) = (layout.byte_offset, layout.component_type, layout.count);
        let mut values = match layout.buffer_view {
            Some(view) => self.decode(&Elements { view, offset, component, count })?,
            None => vec![[0.0; N]; self.count()],
        };
        if let Some(sparse) = &layout.sparse {
            self.substitute(sparse, &mut values)?;
        }
        let largest = match component.0 {
            kinds::BYTE => f64::from(i8::MAX),
            kinds::UNSIGNED_BYTE => f64::from(u8::MAX),
            kinds::SHORT => f64::from(i16::MAX),
            kinds::UNSIGNED_SHORT => f64::from(u16::MAX),
            _ => return Ok(values),
        };
        if layout.normalized {
            values.as_flattened_mut().iter_mut().for_each(|value| *value = (*value / largest).max(-1.0));
        }
        Ok(values)
    }

    fn substitute<const N: usize>(self, sparse: &Sparse, values: &mut [[f64; N]]) -> Result<()> {
        let count = sparse.count;
        if !(1..=values.len()).contains(&count.get()) {
            return Err(self.fault(format!("the sparse count is {}, not from 1 to {}", count.0, values.len())));
        }
        let part = |part: &document::SparsePart, component| Elements {
            view: part.buffer_view,
            offset: part.byte_offset,
            component,
            count,
        };
        let index_type = sparse.indices.component_type;
        if ![kinds::UNSIGNED_BYTE, kinds::UNSIGNED_SHORT, kinds::UNSIGNED_INT].contains(&index_type.0) {
            return Err(self.fault(format!("sparse indices must be unsigned, not component type {}", index_type.0)));
        }
        let indices = self.decode::<1>(&part(&sparse.indices, index_type))?;
        for ([index], value) in indices.into_iter().zip(self.decode(&part(&sparse.values, self.layout.component_type))?)
        {
            let past_end = || self.fault(format!("sparse index {index} is past the count of {}", self.count()));
            *values.get_mut(index as usize).ok_or_else(past_end)? = value;
        }
        Ok(())
    }

    fn decode<const N: usize>(self, elements: &Elements) -> Result<Vec<[f64; N]>> {
        match elements.component.0 {
            kinds::FLOAT => self.decode_as(elements, |bytes| f32::from_le_bytes(bytes).into()),
            kinds::BYTE => self.decode_as(elements, |bytes| i8::from_le_bytes(bytes).into()),
            kinds::UNSIGNED_BYTE => self.decode_as(elements, |bytes| u8::from_le_bytes(bytes).into()),
            kinds::SHORT => self.decode_as(elements, |bytes| i16::from_le_bytes(bytes).into()),
            kinds::UNSIGNED_SHORT => self.decode_as(elements, |bytes| u16::from_le_bytes(bytes).into()),
            kinds::UNSIGNED_INT => self.decode_as(elements, |bytes| u32::from_le_bytes(bytes).into()),
            other => Err(self.fault(format!("{other} is no component type"))),
        }
    }

    fn decode_as<const N: usize, const SIZE: usize>(
        self,
        elements: &Elements,
        number: impl Fn([u8; SIZE]) -> f64,
    ) -> Result<Vec<[f64; N]>> {
        let (bytes, stride) = self.buffers.view(elements.view, || self.pointer())?;
        let (count, offset, size) = (elements.count.get(), elements.offset.get(), N * SIZE);
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(self.fault(format!("its elements take {size} bytes, but their view's stride is {stride}")));
        }
        let length = (count - 1).saturating_mul(stride).saturating_add(size);
        let used = bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            let (view, size) = (elements.view.0, bytes.len());
            self.fault(format!(
                "{count} elements from byte {offset} do not fit in buffer view {view}, which has {size} bytes"
            ))
        })?;
        let element = |bytes: &[u8]| {
            let (components, _) = bytes[..size].as_chunks::<SIZE>();
            std::array::from_fn(|index| number(components[index]))
        };
        Ok(used.chunks(stride).map(element).collect())
    }
}
