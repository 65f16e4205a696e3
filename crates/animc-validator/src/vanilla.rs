//! The ids that the game itself defines.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vanilla {
    /// Animations and animation controllers.
    Animation,
    Geometry,
    RenderController,
    Texture,
    /// Variables that the game sets, without their namespace.
    Variable,
    /// Those that it sets only for a few of its own mobs.
    MobVariable,
}

static TABLE: LazyLock<BTreeMap<&str, BTreeSet<&str>>> = LazyLock::new(|| {
    let sections = include_str!("vanilla.txt").split('[').filter_map(|section| section.split_once(']'));
    sections.map(|(kind, ids)| (kind, ids.split_whitespace().collect())).collect()
});

impl Vanilla {
    fn ids(self) -> Option<&'static BTreeSet<&'static str>> {
        TABLE.get(["animation", "geometry", "render_controller", "texture", "variable", "mob_variable"][self as usize])
    }

    pub fn has(self, id: &str) -> bool {
        self.ids().is_some_and(|ids| ids.contains(id.to_lowercase().as_str()))
    }

    pub fn all<'a>(self) -> impl Iterator<Item = &'a str> {
        self.ids().into_iter().flatten().copied()
    }
}
