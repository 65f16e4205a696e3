//! Geometry files, of format 1.12 and later and of the legacy 1.8.

use std::collections::{BTreeMap, BTreeSet};

use animc_files::json::{Json, Member, Problem, Span, Text};
use glam::{DAffine3, DVec2, DVec3};

use super::reader::Reader;
use crate::space::{angles_to_model, file_to_model};

/// The keys of per-face UV. North is the front, and east is the model's right: the file's low X.
pub const FACE_NAMES: [&str; 6] = ["north", "east", "south", "west", "up", "down"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    pub identifier: Text,
    /// The geometry after the colon of a legacy key. See [`Self::over`].
    pub inherits: Option<Text>,
    /// The width and the height that UVs count in.
    pub texture_size: [Option<f64>; 2],
    pub visible_bounds: Option<VisibleBounds>,
    /// In the order of the file.
    pub bones: Vec<Bone>,
    pub span: Span,
}

/// The box outside which the entity is culled, in blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VisibleBounds {
    pub width: f64,
    pub height: f64,
    /// Its middle.
    pub offset: DVec3,
    /// Of the width.
    pub span: Span,
}

/// A field that is `None` was not written, so a legacy bone may inherit it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bone {
    pub name: Text,
    pub parent: Option<Text>,
    pub pivot: Option<DVec3>,
    pub rotation: Option<DVec3>,
    /// Turns the bone's own cubes about its pivot, and not its children.
    pub bind_pose_rotation: Option<DVec3>,
    pub mirror: Option<bool>,
    pub inflate: Option<f64>,
    pub never_render: Option<bool>,
    /// Whether it drops the cubes that it would inherit.
    pub reset: bool,
    pub binding: Option<Text>,
    pub cubes: Vec<Cube>,
    pub locators: Vec<Locator>,
    pub poly_mesh: Option<Span>,
    pub texture_meshes: Option<Span>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cube {
    /// The lowest corner in file space.
    pub origin: DVec3,
    pub size: DVec3,
    pub rotation: DVec3,
    /// Without one, the cube turns about its middle.
    pub pivot: Option<DVec3>,
    pub inflate: Option<f64>,
    pub mirror: Option<bool>,
    pub uv: Uv,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Uv {
    /// The top left of the unfolded box.
    Box(DVec2),
    /// In the order of [`FACE_NAMES`]; a face that is left out is not drawn.
    Faces(Box<[Option<FaceUv>; 6]>),
}

impl Default for Uv {
    fn default() -> Self {
        Self::Box(DVec2::ZERO)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FaceUv {
    pub uv: DVec2,
    /// Without one, the size of the face.
    pub size: Option<DVec2>,
    /// `uv_rotation` in quarter turns, clockwise, and where it is written.
    pub rotation: Option<(usize, Span)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Locator {
    pub name: Text,
    /// In file space, absolute.
    pub offset: DVec3,
    pub rotation: DVec3,
    pub ignore_inherited_scale: bool,
}

impl Geometry {
    pub(super) fn read(reader: &mut Reader, json: &Json) -> Option<Self> {
        reader.record(json, "description bones cape item_display_transforms")?;
        let description = reader.required(json, "description", |reader, json| {
            let known = "identifier texture_width texture_height visible_bounds_width visible_bounds_height \
                visible_bounds_offset";
            reader.record(json, known)
        })?;
        let identifier = reader.required(description, "identifier", Reader::text)?;
        Some(Self { identifier, ..Self::read_body(reader, json, description, ["texture_width", "texture_height"]) })
    }

    pub(super) fn read_legacy(reader: &mut Reader, Member { key, value }: &Member) -> Option<Self> {
        reader.object(value)?;
        let part = |name: &str| Text { value: name.to_owned(), span: key.span };
        let (own, parent) =
            key.split_once(":geometry.").map_or((key.as_str(), None), |(own, _)| (own, key.get(own.len() + 1..)));
        let body = Self::read_body(reader, value, value, ["texturewidth", "textureheight"]);
        Some(Self {
            identifier: part(own),
            inherits: parent.map(part),
            span: Span { start: key.span.start, ..body.span },
            ..body
        })
    }

    fn read_body(reader: &mut Reader, json: &Json, description: &Json, size_keys: [&str; 2]) -> Self {
        let width =
            reader.field(description, "visible_bounds_width", |reader, json| Some((reader.number(json)?, json.span)));
        let height = reader.field(description, "visible_bounds_height", Reader::number);
        let offset = reader.field(description, "visible_bounds_offset", Reader::vec3).unwrap_or_default();
        Self {
            texture_size: size_keys.map(|key| reader.field(description, key, Reader::number)),
            visible_bounds: width.zip(height).map(|((width, span), height)| VisibleBounds {
                width,
                height,
                offset,
                span,
            }),
            bones: reader.list_in(json, "bones", Bone::read),
            span: json.span,
            ..Self::default()
        }
    }

    /// Whether it is of format 1.8, where its key is its identifier.
    pub fn is_legacy(&self) -> bool {
        self.identifier.span.start == self.span.start
    }

    /// Points all that may be reported at one place, for use in another file.
    pub(crate) fn move_spans_to(&mut self, span: Span) {
        self.visible_bounds.iter_mut().for_each(|bounds| bounds.span = span);
        for bone in &mut self.bones {
            let names = bone.locators.iter_mut().map(|locator| &mut locator.name).chain(&mut bone.parent);
            let spans = names.chain([&mut bone.name]).map(|name| &mut name.span);
            let meshes = bone.poly_mesh.iter_mut().chain(&mut bone.texture_meshes);
            spans.chain(meshes).chain(bone.cubes.iter_mut().map(|cube| &mut cube.span)).for_each(|old| *old = span);
        }
    }

    /// This legacy geometry laid over the one that it inherits. A bone of the same name keeps the fields that are not
    /// written again, and adds its cubes to the parent's unless it says `reset`.
    #[must_use]
    pub fn over(&self, parent: Self) -> Self {
        let mut bones = parent.bones;
        let places: BTreeMap<_, _> =
            bones.iter().enumerate().map(|(at, bone)| (bone.name.to_lowercase(), at)).collect();
        for bone in &self.bones {
            match places.get(&bone.name.to_lowercase()) {
                Some(&at) => bones[at] = bone.over(std::mem::take(&mut bones[at])),
                None => bones.push(bone.clone()),
            }
        }
        Self {
            identifier: self.identifier.clone(),
            inherits: None,
            texture_size: [0, 1].map(|axis| self.texture_size[axis].or(parent.texture_size[axis])),
            visible_bounds: self.visible_bounds.or(parent.visible_bounds),
            bones,
            span: self.span,
        }
    }
}

impl Bone {
    fn read(reader: &mut Reader, json: &Json) -> Option<Self> {
        let known = "name parent pivot rotation bind_pose_rotation mirror inflate neverRender reset binding cubes \
            locators poly_mesh texture_meshes debug render_group_id material";
        reader.record(json, known)?;
        Some(Self {
            name: reader.required(json, "name", Reader::text)?,
            parent: reader.field(json, "parent", Reader::text).filter(|parent| !parent.is_empty()),
            pivot: reader.field(json, "pivot", Reader::vec3),
            rotation: reader.field(json, "rotation", Reader::vec3),
            bind_pose_rotation: reader.field(json, "bind_pose_rotation", Reader::vec3),
            mirror: reader.field(json, "mirror", Reader::flag),
            inflate: reader.field(json, "inflate", Reader::number),
            never_render: reader.field(json, "neverRender", Reader::flag),
            reset: reader.field(json, "reset", Reader::flag).unwrap_or_default(),
            binding: reader.field(json, "binding", Reader::text),
            cubes: reader.list_in(json, "cubes", Cube::read),
            locators: reader.map_in(json, "locators", Locator::read),
            poly_mesh: json.member("poly_mesh").map(|member| member.key.span),
            texture_meshes: json.member("texture_meshes").map(|member| member.key.span),
        })
    }

    fn over(&self, mut old: Self) -> Self {
        // A cube that is written again is drawn once.
        let place = |cube: &Cube| {
            [cube.origin, cube.size, DVec3::splat(cube.inflate.unwrap_or_default())]
                .map(|v| v.to_array().map(f64::to_bits))
        };
        let restated: BTreeSet<_> = self.cubes.iter().map(place).collect();
        old.cubes.retain(|cube| !self.reset && !restated.contains(&place(cube)));
        old.cubes.extend(self.cubes.iter().cloned());
        old.locators.retain(|locator| self.locators.iter().all(|new| new.name.value != locator.name.value));
        old.locators.extend(self.locators.iter().cloned());
        Self {
            name: self.name.clone(),
            parent: self.parent.clone().or(old.parent),
            pivot: self.pivot.or(old.pivot),
            rotation: self.rotation.or(old.rotation),
            bind_pose_rotation: self.bind_pose_rotation.or(old.bind_pose_rotation),
            mirror: self.mirror.or(old.mirror),
            inflate: self.inflate.or(old.inflate),
            never_render: self.never_render.or(old.never_render.filter(|_| self.cubes.is_empty())),
            poly_mesh: self.poly_mesh.or(old.poly_mesh),
            ..old
        }
    }

    /// The problem to report when its parent is none of the `known` bones.
    pub fn missing_parent(&self, known: &[&str]) -> Option<Problem> {
        let parent = self.parent.as_ref()?;
        let message = format!("the bone {} has the parent {parent}, which is not a bone here", self.name);
        let problem = Problem::new("missing-parent", parent.span, message, "name a bone of this geometry");
        Some(problem.suggesting(parent, known.iter().copied()))
    }

    pub fn pivot(&self) -> DVec3 {
        self.pivot.unwrap_or_default()
    }

    pub fn rotation(&self) -> DVec3 {
        self.rotation.unwrap_or_default()
    }

    /// The cubes that the game draws.
    pub fn drawn_cubes(&self) -> &[Cube] {
        if self.never_render == Some(true) { &[] } else { &self.cubes }
    }

    /// From the middle of one of its cubes to the bone's frame, in model space.
    pub fn cube_matrix(&self, cube: &Cube) -> DAffine3 {
        let middle = cube.origin + cube.size / 2.0;
        let pivot = cube.pivot.unwrap_or(middle);
        DAffine3::from_quat(angles_to_model(self.bind_pose_rotation.unwrap_or_default()))
            * self.frame_at(pivot, cube.rotation)
            * DAffine3::from_translation(file_to_model(middle - pivot))
    }

    /// The size of one of its cubes, inflated.
    pub fn cube_size(&self, cube: &Cube) -> DVec3 {
        cube.size + 2.0 * cube.inflate.or(self.inflate).unwrap_or_default()
    }

    /// The corners of one of its cubes in the bone's frame. Index = x + 2y + 4z, where 1 is the high side in model space.
    pub fn cube_corners(&self, cube: &Cube) -> [DVec3; 8] {
        let matrix = self.cube_matrix(cube);
        animc_core::Cube::new(0, DVec3::ZERO, self.cube_size(cube))
            .corners()
            .map(|corner| matrix.transform_point3(corner))
    }

    /// One of its locators in the bone's frame, in model space.
    pub fn locator_matrix(&self, locator: &Locator) -> DAffine3 {
        self.frame_at(locator.offset, locator.rotation)
    }

    fn frame_at(&self, point: DVec3, angles: DVec3) -> DAffine3 {
        DAffine3::from_rotation_translation(angles_to_model(angles), file_to_model(point - self.pivot()))
    }
}

impl Cube {
    fn read(reader: &mut Reader, json: &Json) -> Option<Self> {
        reader.record(json, "origin size rotation pivot inflate mirror uv")?;
        Some(Self {
            origin: reader.field(json, "origin", Reader::vec3).unwrap_or_default(),
            size: reader.field(json, "size", Reader::vec3).unwrap_or_default(),
            rotation: reader.field(json, "rotation", Reader::vec3).unwrap_or_default(),
            pivot: reader.field(json, "pivot", Reader::vec3),
            inflate: reader.field(json, "inflate", Reader::number),
            mirror: reader.field(json, "mirror", Reader::flag),
            uv: reader.field(json, "uv", Uv::read).unwrap_or_default(),
            span: json.span,
        })
    }
}

impl Uv {
    fn read(reader: &mut Reader, json: &Json) -> Option<Self> {
        if !json.is_object() {
            return reader.vec2(json).map(Self::Box);
        }
        reader.record(json, "north east south west up down");
        Some(Self::Faces(Box::new(FACE_NAMES.map(|name| reader.field(json, name, FaceUv::read)))))
    }
}

impl FaceUv {
    fn read(reader: &mut Reader, json: &Json) -> Option<Self> {
        reader.record(json, "uv uv_size uv_rotation material_instance")?;
        let quarters = |reader: &mut Reader, json: &Json| {
            let turns = [0.0, 90.0, 180.0, 270.0].iter().position(|&degrees| json.as_f64() == Some(degrees));
            turns.map(|turns| (turns, json.span)).or_else(|| reader.wrong(json, "0, 90, 180 or 270"))
        };
        Some(Self {
            uv: reader.required(json, "uv", Reader::vec2)?,
            size: reader.field(json, "uv_size", Reader::vec2),
            rotation: reader.field(json, "uv_rotation", quarters),
        })
    }
}

impl Locator {
    fn read(reader: &mut Reader, Member { key, value }: &Member) -> Option<Self> {
        if !value.is_object() {
            return Some(Self { name: key.clone(), offset: reader.vec3(value)?, ..Self::default() });
        }
        reader.record(value, "offset rotation ignore_inherited_scale");
        Some(Self {
            name: key.clone(),
            offset: reader.field(value, "offset", Reader::vec3).unwrap_or_default(),
            rotation: reader.field(value, "rotation", Reader::vec3).unwrap_or_default(),
            ignore_inherited_scale: reader.field(value, "ignore_inherited_scale", Reader::flag).unwrap_or_default(),
        })
    }
}
