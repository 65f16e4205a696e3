//! The node hierarchy and its rest pose.

use std::collections::BTreeMap;

use glam::DAffine3;

use crate::Transform;

/// What a node is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// A joint of a skeleton.
    Bone,
    /// A plain object or an empty.
    #[default]
    Object,
    /// A bone that only steers others, such as an IK target.
    Control,
    /// A point that sounds, particles and scripts can name.
    Locator,
    /// A camera. It looks along its -Z with +Y up, and its scalar `lens` is a focal length in mm on a 36 mm sensor.
    Camera,
    /// A node that a reader added, to hold shear or visibility.
    Helper,
}

impl Role {
    /// Every role. Files store a role as its place in this list, so new ones go last.
    pub const ALL: &[Self] = &[Self::Bone, Self::Object, Self::Control, Self::Locator, Self::Camera, Self::Helper];

    /// The role's name in files and messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bone => "bone",
            Self::Object => "object",
            Self::Control => "control",
            Self::Locator => "locator",
            Self::Camera => "camera",
            Self::Helper => "helper",
        }
    }

    /// The role that [`Self::name`] calls `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|role| role.name() == name)
    }
}

/// One node of a [`Rig`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// Any Unicode; it may be empty or repeated.
    pub name: String,
    /// The index of an earlier node.
    pub parent: Option<usize>,
    /// The local transform when no track moves it.
    pub rest: Transform,
    /// What the node is for.
    pub role: Role,
    /// Whether it shows when no track says otherwise. A hidden node hides all below it.
    pub visible: bool,
    /// Rest values of named scalars: `lens`, or `weight.N` for morph target N. One that is not listed rests at 0.
    pub scalars: BTreeMap<String, f64>,
}

impl Node {
    /// A visible object at its parent's origin.
    pub fn new(name: impl Into<String>, parent: Option<usize>) -> Self {
        let (rest, role) = (Transform::IDENTITY, Role::Object);
        Self { name: name.into(), parent, rest, role, visible: true, scalars: BTreeMap::new() }
    }

    /// The same node with another rest transform.
    #[must_use]
    pub fn with_rest(self, rest: Transform) -> Self {
        Self { rest, ..self }
    }

    /// The same node in another role.
    #[must_use]
    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }
}

/// Named nodes, parents first.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rig {
    /// Everything else refers to a node by its index here.
    pub nodes: Vec<Node>,
}

impl Rig {
    /// A rig of these nodes.
    pub fn new(nodes: Vec<Node>) -> Self {
        Self { nodes }
    }

    /// Adds a node and gives its index.
    pub fn push(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// The first node of that name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.name == name)
    }

    /// A node's name for messages; `#index` where it has none.
    pub fn label(&self, node: usize) -> String {
        match self.nodes.get(node) {
            Some(found) if !found.name.is_empty() => found.name.clone(),
            _ => format!("#{node}"),
        }
    }

    /// `node`, its parent, and so on up to its root.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The children of each node, in order.
    pub fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                children[parent].push(index);
            }
        }
        children
    }

    /// The world matrix of each node, given its local one.
    pub fn local_to_world(&self, mut local: impl FnMut(usize) -> DAffine3) -> Vec<DAffine3> {
        let mut world: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            let matrix = local(index);
            world.push(node.parent.map_or(matrix, |parent| world[parent] * matrix));
        }
        world
    }

    /// The world matrix of each node at rest.
    pub fn rest_world(&self) -> Vec<DAffine3> {
        self.local_to_world(|node| self.nodes[node].rest.to_affine())
    }
}
