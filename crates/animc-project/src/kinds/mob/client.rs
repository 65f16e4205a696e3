//! What a mob's client entity has beside its layers: a spawn egg, and a death without the game's roll.

use std::collections::BTreeMap;

use animc_addon::Addon;
use animc_compactor::bedrock::Bounds;
use animc_core::Texture;
use glam::DVec3;
use serde_json::json;

use crate::kinds::Plan;

/// The opposite of the roll that the game gives a mob, from the moment that it dies.
const UNROLL: &str = "math.min(math.sqrt(math.max(q.anim_time - 0.025, 0) * 1.6), 1) * -90";

/// `rest` is the box around the model at rest.
pub(in crate::kinds) fn finish(plan: &Plan, addon: &mut Addon, rest: Bounds) {
    addon.behavior["description"]["is_spawnable"] = true.into();
    let [base, spots] = egg_colours(&addon.texture);
    addon.client["spawn_egg"] = json!({"base_color": base, "overlay_color": spots});

    let has_death = plan.report.roles.iter().any(|(role, _)| role == "death");
    if let Some(root) = has_death.then(|| addon.add_root_bone()).flatten() {
        let bones = json!({root: {"rotation": [0, 0, UNROLL]}});
        let short = addon.add_written_animation(
            "upright",
            json!({"loop": "hold_on_last_frame", "animation_length": 1, "bones": bones}),
        );
        let states = json!({"alive": {"transitions": [{"dead": "!q.is_alive"}]}, "dead": {"animations": [short]}});
        addon.add_controller(&addon.free_short("dying"), json!({"initial_state": "alive", "states": states}));
        addon.cover(rolled(rest));
    }
}

/// A box around all places of `rest` in a quarter roll. A checker or an editor plays [`UNROLL`] without the game's roll.
fn rolled(rest: Bounds) -> Bounds {
    let side = rest.min.x.abs().max(rest.max.x.abs());
    let reach = libm::hypot(side, rest.max.y.max(-rest.min.y));
    let depth = libm::hypot(side, rest.min.y.min(0.0));
    Bounds { min: DVec3::new(-reach, -depth, rest.min.z), max: DVec3::new(reach, reach, rest.max.z) }
}

/// The commonest colour, and the one that best stands out from it, by its distance and its amount.
fn egg_colours(texture: &Texture) -> [String; 2] {
    let mut bins: BTreeMap<[u8; 3], (f64, DVec3)> = BTreeMap::new();
    for texel in texture.rgba.chunks_exact(4).filter(|texel| texel[3] >= 128) {
        let colour = [texel[0], texel[1], texel[2]];
        let (count, sum) = bins.entry(colour.map(|part| part / 32)).or_default();
        *count += 1.0;
        *sum += DVec3::from_array(colour.map(f64::from));
    }
    let best = |score: &dyn Fn(f64, DVec3) -> f64| {
        let colours = bins.values().map(|&(count, sum)| (score(count, sum / count), sum / count));
        colours.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(DVec3::splat(128.0), |(_, colour)| colour)
    };
    let base = best(&|count, _| count);
    let mut spots = best(&|count, colour| count.sqrt() * colour.distance(base));
    if spots.distance(base) < 32.0 {
        spots = base * 0.6;
    }
    [base, spots].map(|colour| format!("#{:02x}{:02x}{:02x}", colour.x as u8, colour.y as u8, colour.z as u8))
}
