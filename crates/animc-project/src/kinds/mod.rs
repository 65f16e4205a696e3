//! What an entity is in the game. `convert --kind`, `build` and `preview` all reach a kind through the functions here.
//!
//! A kind has a table of roles, and takes part in three steps:
//! 1. [`place`] chooses the edits of the source, before its cubes are made.
//! 2. [`plan`] sees the finished asset, and gives keys of `animc.toml`. The entity's own keys are laid over them.
//! 3. [`finish`] adds to the Bedrock entity what no key can say.

mod mob;
mod report;
mod roles;

use animc_addon::Addon;
use animc_core::{Asset, Diagnostic, Result};
use animc_transform::Edits;

pub use report::KindReport;
use roles::{Cast, Role};

use crate::config::{self, Kind, Source};

fn roles_of(kind: Kind) -> &'static [Role] {
    match kind {
        Kind::Mob => mob::ROLES,
    }
}

/// What a kind makes of an entity.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Keys of the entity's table.
    pub keys: toml::Table,
    pub report: KindReport,
}

/// Refuses the keys that the entity's kind does not take.
pub(crate) fn check(entity: &config::Entity, source: &Source) -> Result<()> {
    let kind = entity.kind.as_ref().map(|kind| kind.value);
    if let Some(temper) = entity.temper.as_ref().filter(|_| kind != Some(Kind::Mob)) {
        return Err(source.fault(temper, "only a mob has a temper", "give --kind mob"));
    }
    for (role, _) in entity.roles.iter() {
        let Some(kind) = kind else {
            return Err(source.fault(role, "only the clips of a kind have roles", "give --kind mob"));
        };
        source.find("role", role, roles_of(kind).iter().map(|role| role.name))?;
    }
    Ok(())
}

/// Adds to the `edits` of the `model` what the kind needs and the entity leaves open. Gives a note on each choice.
pub(crate) fn place(
    entity: &config::Entity,
    model: &animc_transform::Source,
    edits: &mut Edits,
) -> Vec<(String, String)> {
    match entity.kind.as_ref().map(|kind| kind.value) {
        None => Vec::new(),
        Some(Kind::Mob) => mob::place(entity, model, edits),
    }
}

/// `None` for an entity of no kind. A kind may edit the `asset`.
pub(crate) fn plan(
    entity: &config::Entity,
    asset: &mut Asset,
    source: &Source,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<Plan>> {
    let Some(kind) = &entity.kind else { return Ok(None) };
    let locate = |diagnostic| source.locate(kind.offset, diagnostic);
    // States name their clips, so each needs a name of its own.
    roles::name_clips(&mut asset.clips);
    let cast = Cast::new(roles_of(kind.value), &asset.clips, &entity.roles)
        .map_err(|(offset, error)| source.locate(offset, error))?;
    let mut own = Vec::new();
    let plan = match kind.value {
        Kind::Mob => mob::plan(entity, asset, cast, &mut own),
    };
    warnings.extend(own.into_iter().map(locate));
    plan.map(Some).map_err(locate)
}

pub(crate) fn finish(plan: &Plan, addon: &mut Addon) {
    match plan.report.kind {
        Kind::Mob => mob::finish(plan, addon),
    }
}
