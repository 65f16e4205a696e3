//! Events that choose a clip by its number, against the controllers that play it.

use animc_bedrock::Library;
use animc_bedrock::files::{Controller, Entity, ShortName};
use animc_bedrock::pack::Found;
use animc_files::json::{Json, Member, Problem};

use super::fault;

/// Checks the events `NS:play_CLIP` that set the property `NS:clip`. The problems are by source.
pub(super) fn check(library: &Library, entity: Found<Entity>) -> Vec<(usize, Problem)> {
    let server = library.behaviour(&entity.identifier, entity.source).filter(|_| !entity.attachable);
    let Some((source, Ok(root))) = server.map(|found| (found.source, &found.source.json)) else { return Vec::new() };
    let listed = |entry: &ShortName| {
        entry.target.starts_with("controller.").then(|| library.controller(&entry.target, entity.source))
    };
    // With a part missing, which is reported already, much would seem to be.
    let controllers: Option<Vec<Found<Controller>>> = entity.item.animations.iter().filter_map(listed).collect();
    let Some(controllers) = controllers.filter(|_| entity.source.require_sound(entity.span).is_ok()) else {
        return Vec::new();
    };

    let mut problems = Vec::new();
    for Member { key, value } in root.at(&["minecraft:entity", "events"]).map_or(&[][..], Json::members) {
        let Some((namespace, clip)) = key.split_once(":play_") else { continue };
        let property = format!("{namespace}:clip");
        let Some(number) = value.at(&["set_property", &property]).and_then(Json::as_f64) else { continue };
        let (mut chosen, mut is_switched) = (Vec::new(), false);
        for controller in &controllers {
            let transitions = controller.item.states.iter().flat_map(|state| &state.transitions);
            let tested: Vec<_> = transitions
                .filter_map(|way| Some((compared_number(way.condition.as_molang()?, &property)?, way)))
                .collect();
            let mut states: Vec<usize> = tested
                .iter()
                .filter(|(own, _)| *own == number)
                .filter_map(|(_, way)| controller.state(&way.target))
                .collect();
            // A switcher with one clip plays it whatever the number is.
            let has_one_clip = tested.is_empty() && controller.id.ends_with(".clips");
            states.extend(controller.initial().filter(|_| has_one_clip));
            is_switched |= has_one_clip || (!tested.is_empty() && controller.id.contains(".clips"));
            chosen.extend(
                states.into_iter().flat_map(|state| &controller.item.states[state].animations).map(|play| &play.name),
            );
        }
        let message = match chosen.first() {
            _ if chosen.iter().any(|name| name.eq_ignore_ascii_case(clip)) => continue,
            Some(other) if is_switched => {
                format!("{key} chooses clip {number}, for which the resource pack plays {other}")
            }
            None if is_switched || entity.animation(clip).is_none() => {
                format!("{key} chooses clip {number}, which the resource pack does not have")
            }
            _ => continue,
        };
        problems.push((source.index, fault("missing-clip", key.span, message)));
    }
    problems
}

/// The number in `q.property('NAME') == NUMBER`.
fn compared_number(condition: &str, property: &str) -> Option<f64> {
    let tail = condition.rsplit_once(&format!("'{property}')"))?.1.trim_start().strip_prefix("==")?.trim_start();
    tail[..tail.find(|next: char| !next.is_ascii_digit()).unwrap_or(tail.len())].parse().ok()
}
