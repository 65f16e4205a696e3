//! What could keep a script from holding, and verification cannot show: other scripts, the server, and what is drawn.

use std::collections::BTreeSet;

use animc_bedrock::files::{Entity, Play};
use animc_bedrock::pack::Found;
use animc_bedrock::player::matches_bone;
use animc_core::{Diagnostic, Result};
use animc_files::name_list;

use super::order::Footprint;
use super::{Installer, Order};
use crate::code::words;
use crate::request::{Goal, Request};
use crate::subject::Subject;
use crate::variants::Variant;

impl Installer {
    /// Two scripts that move the same bone cannot both hold. That is an error, unless one of them can be off.
    pub(super) fn check_conflicts(&self, order: &Order, name: &str) -> Result<Vec<Diagnostic>> {
        let mut warnings = Vec::new();
        for (place, (earlier, needed)) in order.iter().enumerate() {
            for (later, footprint) in order[place + 1..].iter().filter(|it| it.0 == name || earlier == name) {
                let Some(bone) = footprint.disturbs(needed) else { continue };
                let conflict = Diagnostic::new(format!(
                    "the script {later} moves {bone:?}, and so undoes {earlier} while both are on"
                ));
                let conflict = conflict
                    .with_code("rival-animation")
                    .with_cure("give each a --weight that is 0 while the other's is not");
                let both = [&self.requests[earlier], &self.requests[later]];
                if !both.iter().any(|request| request.is_switchable()) {
                    return Err(conflict);
                }
                warnings.extend(both.iter().any(|request| request.weight.is_none()).then_some(conflict));
            }
        }
        Ok(warnings)
    }

    /// A warning about scripts whose requests are not known, and whose bones the script `name` moves.
    pub(super) fn unrecorded_warning(
        &self,
        subject: &Subject,
        entity: Found<Entity>,
        name: &str,
        footprint: &Footprint,
    ) -> Option<Diagnostic> {
        let variables = entity.item.pre_animation.iter().filter_map(|line| words(line).next());
        let scripts: BTreeSet<&str> =
            variables.filter_map(|it| Some(it.strip_prefix("v.animc_")?.rsplit_once('_')?.0)).collect();
        let is_disturbed = |other: &&str| {
            let entry = entity.animation(&format!("animc_{other}"));
            let animation = entry.and_then(|entry| self.library.animation(&entry.target, entity.source));
            animation.iter().flat_map(|found| &found.item.bones).any(|bone| {
                let request = Request::new(bone.name.as_str(), Goal::Locate);
                let variant = Variant::new(subject.geometry.clone(), subject.skeleton.clone(), &request);
                variant.is_ok_and(|variant| footprint.disturbs(&Footprint::new(&[variant], &Goal::Locate)).is_some())
            })
        };
        let unrecorded = scripts.into_iter().filter(|other| *other != name && !self.requests.contains_key(*other));
        let broken = name_list(unrecorded.filter(is_disturbed));
        let message = format!(
            "this script moves the bones of scripts that do not follow it, and whose commands are not on record: {broken}"
        );
        (!broken.is_empty())
            .then(|| Diagnostic::new(message).with_code("rival-animation").with_cure("run their commands again"))
    }
}

/// A warning if the server scales the entity, which no documented query tells apart from the client's own scale.
pub(super) fn scale_component_warning(
    subject: &Subject,
    entity: Found<Entity>,
    request: &Request,
) -> Option<Diagnostic> {
    let file = subject.library.behaviour(&entity.identifier, entity.source)?.source;
    let server = file.json.as_ref().ok()?.get("minecraft:entity")?;
    let groups = server.get("component_groups").into_iter().flat_map(|it| it.members()).map(|it| &it.value);
    let mut values = server
        .get("components")
        .into_iter()
        .chain(groups)
        .filter_map(|it| it.at(&["minecraft:scale", "value"])?.as_f64());
    let value = values.find(|&value| value != 1.0).filter(|_| request.entity_scale.is_none())?;
    let warning =
        Diagnostic::new(format!("the script does not see `minecraft:scale`, so it is off while that is {value}"));
    Some(warning.with_cure("give the whole scale as --entity-scale, which may be Molang").in_file(&file.path))
}

/// A warning if `part_visibility` hides a line in every render controller, as a list that starts with `*` may.
pub(super) fn hidden_line_warning(subject: &Subject, entity: Found<Entity>, request: &Request) -> Option<Diagnostic> {
    let bone = request.bone.to_lowercase();
    let hides_it = |listed: &Play| {
        let Some(controller) = subject.library.render_controller(&listed.name, entity.source) else { return false };
        let rule = controller.part_visibility.iter().rfind(|rule| matches_bone(&rule.name.to_lowercase(), &bone));
        rule.is_some_and(|rule| rule.weight.as_number() == Some(0.0))
    };
    let is_hidden = !entity.render_controllers.is_empty() && entity.render_controllers.iter().all(hides_it);
    let warning = Diagnostic::new(format!("`part_visibility` hides {:?}, so the line is not drawn", request.bone));
    (is_hidden && matches!(request.goal, Goal::Line { .. }))
        .then(|| warning.with_cure("show it at the end of that list"))
}
