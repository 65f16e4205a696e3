//! The queries that the game knows.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::Version;

/// Where a query is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Wherever there is an entity, a block or an item.
    Anywhere,
    /// In resource packs.
    Client,
    /// In behavior packs.
    Server,
    /// In animation controllers.
    Controller,
    /// In world generation.
    WorldGeneration,
    /// In item and block descriptors.
    Tags,
}

/// The facts about one query.
#[derive(Clone, Debug)]
pub struct Query {
    /// Its name, without `query.`.
    pub name: &'static str,
    /// Where it is valid.
    pub domain: Domain,
    /// The least number of arguments.
    pub least_arguments: usize,
    /// The most, where that is known.
    pub most_arguments: Option<usize>,
    /// Whether it is on its way out, or gone.
    pub is_deprecated: bool,
    /// What to use instead.
    pub replacement: Option<&'static str>,
    /// The last engine version that has it.
    pub last_version: Option<Version>,
}

/// Each deprecated query, with its replacement and its last version.
const DEPRECATED: [(&str, Option<&str>, Option<Version>); 11] = [
    ("block_property", Some("block_state"), Some(Version([1, 20, 10]))),
    ("cardinal_block_face_placed_on", Some("block_face"), None),
    ("dash_cooldown_progress", None, Some(Version([1, 20, 40]))),
    ("get_equipped_item_name", Some("is_item_name_any"), None),
    ("get_name", Some("is_name_any"), None),
    ("has_block_property", Some("has_block_state"), Some(Version([1, 20, 10]))),
    ("is_feeling_happy", Some("timer_flag_2"), Some(Version([1, 20, 40]))),
    ("is_rising", Some("timer_flag_2"), Some(Version([1, 20, 40]))),
    ("is_scenting", Some("timer_flag_1"), Some(Version([1, 20, 40]))),
    ("overlay_alpha", None, None),
    ("owner_identifier", Some("is_owner_identifier_any"), None),
];

/// Experimental queries that older editions of the reference list and the game has dropped, each with its replacement.
const WITHDRAWN: [(&str, Option<&str>); 12] = [
    ("actor_property", Some("property")),
    ("biome_has_all_tags", Some("entity_biome_has_all_tags")),
    ("biome_has_any_tag", Some("entity_biome_has_any_tags")),
    ("client_input_type", Some("last_input_mode_is_any")),
    ("get_nearby_entities", None),
    ("get_nearby_entities_except_self", None),
    ("get_ride", None),
    ("get_riders", None),
    ("has_actor_property", Some("has_property")),
    ("is_cooldown_type", Some("is_cooldown_category")),
    ("self", None),
    ("target", None),
];

/// `Some` for a query that was experimental and is gone, with its replacement if it has one.
pub(crate) fn withdrawn(name: &str) -> Option<Option<&'static str>> {
    WITHDRAWN.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

static QUERIES: LazyLock<BTreeMap<&str, Query>> = LazyLock::new(|| {
    let groups = include_str!("queries.txt").split('[').filter_map(|group| group.split_once(']'));
    groups
        .flat_map(|(heading, names)| names.split_whitespace().map(move |name| (name, describe(name, heading))))
        .collect()
});

fn describe(name: &'static str, heading: &str) -> Query {
    let mut words = heading.split(' ');
    let domain = match words.next() {
        Some("client") => Domain::Client,
        Some("server") => Domain::Server,
        Some("controller") => Domain::Controller,
        Some("world") => Domain::WorldGeneration,
        Some("tags") => Domain::Tags,
        _ => Domain::Anywhere,
    };
    let mut counts = words.filter_map(|word| word.parse().ok());
    let deprecated = DEPRECATED.iter().find(|entry| entry.0 == name);
    Query {
        name,
        domain,
        least_arguments: counts.next().unwrap_or(0),
        most_arguments: counts.next(),
        is_deprecated: deprecated.is_some(),
        replacement: deprecated.and_then(|entry| entry.1),
        last_version: deprecated.and_then(|entry| entry.2),
    }
}

impl Query {
    /// Every query, in the order of their names.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        QUERIES.values()
    }

    /// The query of this name, given in lower case and without `query.`.
    pub fn find(name: &str) -> Option<&'static Self> {
        QUERIES.get(name)
    }
}
