use animc_bedrock::player::Player;
use animc_bedrock::{Library, Pack};
use animc_core::Result;
use serde_json::{Value, json};

/// An entity of one bone, whose short names are the ids of `animations` and of `controllers`.
fn try_player(scripts: Value, animations: Value, controllers: Value) -> Result<Player> {
    let ids = [&animations, &controllers].into_iter().flat_map(|table| table.as_object().unwrap().keys());
    let names: Value = ids.map(|id| (id.clone(), id.clone())).collect();
    let description =
        json!({"identifier": "t:e", "geometry": {"default": "geometry.e"}, "animations": names, "scripts": scripts});
    let files = [
        json!({"minecraft:client_entity": {"description": description}}),
        json!({"geometry.e": {"bones": [{"name": "b", "pivot": [1, 8, 0], "rotation": [0, 0, 30]}]}}),
        json!({"animations": animations, "animation_controllers": controllers}),
        json!({"minecraft:entity": {"description": {"identifier": "t:e", "properties": {
            "t:p": {"type": "float", "range": [0.0, 9.0], "default": 3.0}}}}}),
    ];
    let files = files.iter().enumerate().map(|(index, file)| (format!("{index}.json"), file.to_string().into_bytes()));
    let library = Library::new(Pack::from_files(files));
    Ok(Player::for_entity(&library, library.entities().next().unwrap())?.0)
}

fn one_animation(animation: Value) -> Player {
    try_player(json!({"animate": ["a"]}), json!({"a": animation}), json!({})).unwrap()
}

fn turn(x: Value) -> Value {
    json!({"loop": true, "bones": {"b": {"rotation": [x, 0, 0]}}})
}

/// Turns from 0 to 10 degrees in a second.
fn ramp(mut fields: Value) -> Value {
    fields["bones"] = json!({"b": {"rotation": {"0": [0, 0, 0], "1": [10, 0, 0]}}});
    fields
}

/// The bone's X angle in each of the next frames, a quarter of a second apart.
fn angles<const N: usize>(player: &mut Player) -> [f64; N] {
    [0.25; N].map(|step| {
        player.advance(step).unwrap();
        player.offsets()[0].rotation.x
    })
}

#[test]
fn scripts_run_in_order_and_read_properties_and_queries() {
    let scripts = json!({
        "initialize": ["v.n = 10;"],
        "pre_animation": ["q.property('t:p') ? {", "v.n = v.n + q.property('t:p') + q.health;", "};"],
        "animate": [{"a": "0.5"}],
    });
    let mut player = try_player(scripts, json!({"a": turn(json!("v.n + v.other"))}), json!({})).unwrap();
    assert_eq!(angles(&mut player), [6.5, 8.0]);
    assert!(player.unset().iter().eq(["query.health", "variable.other"]));
    player.inputs.set_property("t:p", 1.0);
    player.inputs.set("Query.Health", 5.0).unwrap();
    assert_eq!(angles(&mut player), [11.0]);
    player.inputs.set_program("v.n", "q.life_time * 8".parse().unwrap()).unwrap();
    assert_eq!(angles(&mut player), [3.0]);
}

#[test]
fn this_holds_the_rest_pose() {
    let mut player = one_animation(
        json!({"bones": {"b": {"position": ["1 - this", "-14 - this", 0], "rotation": [0, 0, "-this"]}}}),
    );
    player.advance(0.0).unwrap();
    assert_eq!((player.offsets()[0].position.to_array(), player.offsets()[0].rotation.z), ([0.0, 2.0, 0.0], -30.0));
}

#[test]
fn the_clock_follows_its_delays_and_its_script() {
    assert_eq!(angles(&mut one_animation(ramp(json!({"start_delay": "0.3"})))).map(f64::round), [0.0, 0.0, 2.0, 4.0]);
    let pausing = angles(&mut one_animation(ramp(json!({"loop": true, "loop_delay": "0.5"}))));
    assert_eq!(pausing, [0.0, 2.5, 5.0, 7.5, 10.0, 10.0, 0.0, 2.5]);
    let double = ramp(json!({"anim_time_update": "q.anim_time + q.delta_time * 2"}));
    assert_eq!(angles(&mut one_animation(double)), [0.0, 5.0, 10.0, 0.0]);
}

#[test]
fn a_weight_of_zero_stops_the_clock() {
    let scripts = json!({"animate": [{"a": "q.life_time != 0.5"}]});
    assert_eq!(
        angles(&mut try_player(scripts, json!({"a": ramp(json!({}))}), json!({})).unwrap()),
        [0.0, 2.5, 0.0, 5.0]
    );
}

#[test]
fn a_timeline_fires_once_a_round_but_not_at_the_end_of_a_loop() {
    let mut animation = turn(json!("v.n ?? 0"));
    animation["timeline"] = json!({"0.25": "v.n = (v.n ?? 0) + 1;", "0.5": "v.n = 100;"});
    assert_eq!(angles(&mut one_animation(animation)), [0.0, 1.0, 1.0, 2.0, 2.0]);
}

fn fading(shortest: bool) -> Player {
    let states = json!({
        "default": {"animations": ["a"], "transitions": [{"next": "q.state_time >= 0.25"}],
            "blend_transition": 0.5, "blend_via_shortest_path": shortest, "on_exit": ["v.left = 1;"]},
        "next": {"animations": ["z"]},
    });
    let animations = json!({"a": turn(json!(170)), "z": turn(json!("-170 * v.left"))});
    try_player(json!({"animate": ["c"]}), animations, json!({"c": {"states": states}})).unwrap()
}

#[test]
fn the_state_that_is_left_fades_out() {
    let mut player = fading(false);
    assert_eq!(angles(&mut player), [170.0, 170.0, 0.0, -170.0]);
    assert_eq!(player.state("c"), Some("next"));
    assert_eq!(angles::<3>(&mut fading(true))[2], -180.0);
}

#[test]
fn a_state_ends_with_its_animations_and_remaps_its_variables() {
    let states = json!({
        "default": {"animations": ["a"], "transitions": [{"next": "q.all_animations_finished"}]},
        "next": {"animations": ["z"], "variables": {"w": {"input": "q.state_time", "remap_curve": {"0": 20, "0.5": 40}}}},
    });
    let animations = json!({"a": ramp(json!({})), "z": turn(json!("v.w"))});
    let mut player = try_player(json!({"animate": ["c"]}), animations, json!({"c": {"states": states}})).unwrap();
    assert_eq!(angles(&mut player), [0.0, 2.5, 5.0, 7.5, 10.0, 20.0, 30.0, 40.0, 40.0]);
}

#[test]
fn endless_work_is_refused() {
    let cycle = json!({"c": {"states": {"default": {"animations": ["c", "c"]}}}});
    assert_eq!(try_player(json!({"animate": ["c"]}), json!({}), cycle).unwrap_err().code(), Some("controller-cycle"));
    let mut player = one_animation(turn(json!("loop(1024, {loop(1024, {t.a = 1;});}); return 1;")));
    assert_eq!(player.advance(0.0).unwrap_err().code(), Some("limit"));
}
