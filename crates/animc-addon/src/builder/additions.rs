//! What a script adds to a definition, as a JSON merge patch (RFC 7396) in which lists gain items and nothing is removed.

use serde_json::{Map, Value};

/// A list of statements, names or objects. One of numbers, such as a vector, is a single value.
fn as_list(value: &Value) -> Option<&Vec<Value>> {
    value.as_array().filter(|items| !items.iter().any(Value::is_number))
}

/// The patch from `base` to `edited`, unless that adds nothing.
pub fn between(base: &Value, edited: &Value) -> Option<Value> {
    if let (Value::Object(_), Value::Object(members)) = (base, edited) {
        let changed = members.iter().filter_map(|(key, value)| Some((key.clone(), between(&base[key], value)?)));
        return Some(changed.collect::<Map<_, _>>()).filter(|patch| !patch.is_empty()).map(Value::Object);
    }
    if let (Some(known), Some(items)) = (as_list(base), as_list(edited)) {
        let is_new = |item: &&Value| known.iter().all(|old| old != *item);
        return Some(items.iter().filter(is_new).cloned().collect::<Vec<_>>())
            .filter(|new| !new.is_empty())
            .map(Value::Array);
    }
    let is_same = base == edited || (base.is_number() && base.as_f64() == edited.as_f64());
    (!is_same).then(|| edited.clone())
}

pub fn apply(value: &mut Value, patch: &Value) {
    match (&mut *value, patch) {
        (Value::Object(members), Value::Object(changes)) => {
            for (key, change) in changes {
                apply(members.entry(key).or_insert(Value::Null), change);
            }
        }
        (Value::Array(items), Value::Array(new)) if as_list(patch).is_some() => {
            items.retain(|item| !new.contains(item));
            // A script reads the pose before all else plays, with an animation of this name.
            let plays_first = |item: &&Value| {
                let name = item.as_str().or_else(|| Some(item.as_object()?.keys().next()?));
                name.is_some_and(|name| name.starts_with("animc_") && name.ends_with("_rest"))
            };
            items.splice(..0, new.iter().filter(plays_first).cloned());
            items.extend(new.iter().filter(|item| !plays_first(item)).cloned());
        }
        _ => value.clone_from(patch),
    }
}

/// Takes out what [`apply`] put in.
pub fn strip(value: &mut Value, patch: &Value) {
    match (&mut *value, patch) {
        (Value::Object(members), Value::Object(changes)) => {
            for (key, change) in changes {
                members.get_mut(key).into_iter().for_each(|member| strip(member, change));
            }
        }
        (Value::Array(items), Value::Array(new)) if as_list(patch).is_some() => {
            items.retain(|item| !new.contains(item))
        }
        _ => *value = Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_animation_that_reads_the_rest_pose_stays_first() {
        let mut animate = json!(["walk"]);
        apply(&mut animate, &json!(["animc_head_look_rest", "animc_head_look"]));
        assert_eq!(animate, json!(["animc_head_look_rest", "walk", "animc_head_look"]));
    }

    #[test]
    fn additions_move_to_a_new_base_and_can_be_replaced() {
        let edited = json!({"lines": ["a", "x"], "point": {"range": [-1.0, 1.0]}, "size": 1});
        let patch = between(&json!({"lines": ["a"], "size": 1.0}), &edited).unwrap();
        let mut next = json!({"lines": ["b"], "size": 2});
        apply(&mut next, &patch);
        assert_eq!(next, json!({"lines": ["b", "x"], "size": 2, "point": {"range": [-1.0, 1.0]}}));
        strip(&mut next, &patch);
        let again = json!({"lines": ["b", "y"], "size": 2, "point": {"range": [-1.0, 1.0]}});
        assert_eq!(between(&next, &again), Some(json!({"lines": ["y"], "point": {"range": [-1.0, 1.0]}})));
    }
}
