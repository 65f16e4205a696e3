//! The tree of groups and elements, as joints and what they carry.

use std::collections::BTreeMap;

use animc_bedrock::Joint;
use animc_bedrock::space::{angles_to_model, model_to_file};
use animc_core::Role;
use animc_core::limits::MAX_NODES;
use animc_files::json::Json;
use glam::{DAffine3, DVec3};

use super::dialect::Dialect;
use super::fields::{Fields, Result, over_limit, wrong_type};

/// Blockbench's name for the bone that takes the elements outside all groups.
const LOOSE_ELEMENTS: &str = "bb_main";
/// The name of a cube, or of its group, that only tells a server plugin where the model can be hit.
const HITBOX: &str = "hitbox";
/// The groups that the writer adds to turn cubes are called `rotated_cubes_N`.
pub(crate) const ROTATED_GROUP: &str = "rotated_cubes";

/// Angles of model space, which mean `Rz Ry Rx`, as those of a Bedrock file; and back.
pub(crate) fn model_to_file_angles(angles: DVec3) -> DVec3 {
    angles * DVec3::new(-1.0, -1.0, 1.0)
}

/// The rotation by `angles` of model space about `origin`.
pub(super) fn rotation_about(origin: DVec3, angles: DVec3) -> DAffine3 {
    DAffine3::from_rotation_translation(angles_to_model(model_to_file_angles(angles)), origin)
        * DAffine3::from_translation(-origin)
}

/// What is known of a joint beside its place.
pub(super) struct Member<'a> {
    pub role: Role,
    pub fields: Option<Fields<'a>>,
    /// The joint of the armature that it is in.
    pub armature: Option<usize>,
}

/// A cube or a mesh that shows.
pub(super) struct Element<'a> {
    pub fields: Fields<'a>,
    pub is_mesh: bool,
    pub joint: usize,
    /// From its coordinates to the joint's frame.
    pub to_joint: DAffine3,
}

#[derive(Default)]
pub(super) struct Outliner<'a> {
    pub joints: Vec<Joint>,
    /// One for each joint.
    pub members: Vec<Member<'a>>,
    pub by_uuid: BTreeMap<&'a str, usize>,
    pub elements: Vec<Element<'a>>,
    /// The names of the groups that hold hidden elements, and of such elements outside all groups.
    pub hidden: Vec<String>,
    /// The same for hitboxes.
    pub hitboxes: Vec<String>,
    /// The types of the elements that cannot be drawn.
    pub unknown_types: Vec<String>,
}

/// What a node hands down to its children.
#[derive(Clone, Copy)]
struct Parent {
    joint: Option<usize>,
    to_joint: DAffine3,
    is_exported: bool,
}

struct Walker<'a, 'b> {
    outliner: Outliner<'a>,
    dialect: Dialect,
    /// The elements and groups that are not in the tree yet, by UUID. So none can be placed twice.
    waiting: BTreeMap<&'a str, Fields<'a>>,
    must_stay: &'b dyn Fn(&str) -> bool,
    loose_joint: Option<usize>,
}

impl<'a> Outliner<'a> {
    /// `must_stay` tells by its UUID or its name whether a group has to be a joint, even if it only turns cubes.
    pub fn read(root: Fields<'a>, dialect: Dialect, must_stay: &dyn Fn(&str) -> bool) -> Result<Self> {
        let elements = root.objects(if root.get("elements").is_some() { "elements" } else { "cubes" })?;
        let mut waiting = BTreeMap::new();
        for &fields in elements.iter().chain(&root.objects("groups")?) {
            waiting.entry(fields.text("uuid")?).or_insert(fields);
        }
        waiting.remove("");
        let mut walker = Walker { outliner: Self::default(), dialect, waiting, must_stay, loose_joint: None };
        let top = Parent { joint: None, to_joint: DAffine3::IDENTITY, is_exported: true };
        for entry in root.list("outliner")? {
            walker.visit(entry, top)?;
        }
        // An element that the tree does not list stands at its top.
        for fields in elements {
            let uuid = fields.text("uuid")?;
            if uuid.is_empty() || walker.waiting.remove(uuid).is_some() {
                walker.add(fields, "cube", &[], top)?;
            }
        }
        Ok(walker.outliner)
    }
}

impl<'a> Walker<'a, '_> {
    /// The JSON parser bounds the depth.
    fn visit(&mut self, entry: &'a Json, parent: Parent) -> Result<()> {
        if let Some(uuid) = entry.as_str() {
            return self.waiting.remove(uuid).map_or(Ok(()), |fields| self.add(fields, "cube", &[], parent));
        }
        let inline = Fields::of(entry).map_err(|_| wrong_type(entry, "a group or a UUID"))?;
        let fields = self.waiting.remove(inline.text("uuid")?).unwrap_or(inline);
        self.add(fields, "group", inline.list("children")?, parent)
    }

    fn add(&mut self, fields: Fields<'a>, default_type: &str, children: &'a [Json], parent: Parent) -> Result<()> {
        let is_exported = parent.is_exported && !fields.is_off("export")?;
        let mut own = Parent { is_exported, ..parent };
        match Some(fields.text("type")?).filter(|stated| !stated.is_empty()).unwrap_or(default_type) {
            "group" => {
                let origin = fields.vector("origin")?;
                let mut angles = fields.vector("rotation")?;
                if self.dialect.negates_rest_z {
                    angles.z = -angles.z;
                }
                if self.only_turns_cubes(fields, children, parent)? {
                    own.to_joint = parent.to_joint * rotation_about(origin, angles);
                } else {
                    own.joint = Some(self.add_joint(fields, Role::Bone, parent, origin, angles)?);
                    own.to_joint = DAffine3::from_translation(-origin);
                }
            }
            // An armature lies on its parent's pivot, and the origins inside it are relative.
            "armature" => {
                let pivot = parent.to_joint.inverse().translation;
                let joint = self.add_joint(fields, Role::Object, parent, pivot, DVec3::ZERO)?;
                self.outliner.members[joint].armature = Some(joint);
                own = Parent { joint: Some(joint), to_joint: DAffine3::IDENTITY, is_exported };
            }
            "armature_bone" => {
                let joint =
                    self.add_joint(fields, Role::Bone, parent, fields.vector("origin")?, fields.vector("rotation")?)?;
                own = Parent { joint: Some(joint), to_joint: DAffine3::IDENTITY, is_exported };
            }
            "locator" | "null_object" | "camera" => {
                let position = fields.vector_or("position", fields.vector("from")?)?;
                let role = if fields.text("ik_target")?.is_empty() { Role::Locator } else { Role::Control };
                self.add_joint(fields, role, parent, position, fields.vector("rotation")?)?;
            }
            kind @ ("cube" | "mesh") if is_exported => self.add_element(fields, kind == "mesh", parent)?,
            "cube" | "mesh" => {}
            // Animated Java's displays have keys of their own, which a locator keeps.
            other => {
                if (self.must_stay)(fields.text("uuid")?) {
                    let position = fields.vector_or("position", fields.vector("origin")?)?;
                    self.add_joint(fields, Role::Locator, parent, position, fields.vector("rotation")?)?;
                }
                self.outliner.unknown_types.extend(is_exported.then(|| other.to_owned()));
            }
        }
        children.iter().try_for_each(|child| self.visit(child, own))
    }

    /// Whether it is a group that the writer added, and that nobody has since made more of.
    fn only_turns_cubes(&self, group: Fields<'a>, children: &[Json], parent: Parent) -> Result<bool> {
        let name = group.text("name")?;
        let is_named_so = parent.joint.is_some() && name.starts_with(ROTATED_GROUP);
        let is_cube = |child: &Json| {
            let element = child.as_str().and_then(|uuid| self.waiting.get(uuid));
            element.is_some_and(|element| element.text("type") == Ok("cube"))
        };
        let must_stay = (self.must_stay)(name) || (self.must_stay)(group.text("uuid")?);
        Ok(is_named_so && !must_stay && children.iter().all(is_cube))
    }

    fn add_joint(
        &mut self,
        fields: Fields<'a>,
        role: Role,
        parent: Parent,
        origin: DVec3,
        angles: DVec3,
    ) -> Result<usize> {
        let Outliner { joints, members, by_uuid, .. } = &mut self.outliner;
        let index = joints.len();
        if index >= MAX_NODES {
            return Err(over_limit(fields.0, MAX_NODES, "groups, bones and locators"));
        }
        let parent_pivot = parent.joint.map_or(DVec3::ZERO, |joint| joints[joint].pivot);
        joints.push(Joint {
            name: fields.text("name")?.to_owned(),
            parent: parent.joint,
            bone: index,
            pivot: parent_pivot + model_to_file(parent.to_joint.transform_point3(origin)),
            rotation: model_to_file_angles(angles),
        });
        let armature = parent.joint.and_then(|joint| members[joint].armature);
        members.push(Member { role, fields: Some(fields), armature });
        let uuid = fields.text("uuid")?;
        if !uuid.is_empty() {
            by_uuid.entry(uuid).or_insert(index);
        }
        Ok(index)
    }

    fn add_element(&mut self, fields: Fields<'a>, is_mesh: bool, parent: Parent) -> Result<()> {
        let Outliner { joints, members, elements, hidden, hitboxes, .. } = &mut self.outliner;
        let name = fields.text("name")?;
        let group = parent.joint.map_or(name, |joint| &joints[joint].name);
        if fields.is_off("visibility")? {
            hidden.push(group.to_owned());
            return Ok(());
        }
        if name.eq_ignore_ascii_case(HITBOX) || group.eq_ignore_ascii_case(HITBOX) {
            hitboxes.push(group.to_owned());
            return Ok(());
        }
        let joint = parent.joint.unwrap_or_else(|| {
            *self.loose_joint.get_or_insert_with(|| {
                let (name, bone) = (LOOSE_ELEMENTS.to_owned(), joints.len());
                joints.push(Joint { name, parent: None, bone, pivot: DVec3::ZERO, rotation: DVec3::ZERO });
                members.push(Member { role: Role::Bone, fields: None, armature: None });
                bone
            })
        });
        elements.push(Element { fields, is_mesh, joint, to_joint: parent.to_joint });
        Ok(())
    }
}
