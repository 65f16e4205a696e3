//! Known values, and what the options do.

use super::*;

fn figure() -> Value {
    json!([
        { "name": "root" },
        { "name": "head", "parent": "root", "pivot": [0, 24, 0] },
        { "name": "thigh", "parent": "root", "pivot": [0, 12, 0] },
        { "name": "shin", "parent": "thigh", "pivot": [0, 6, 0] },
        { "name": "ankle", "parent": "shin", "pivot": [0, 0, 0] },
        { "name": "foot", "parent": "ankle", "pivot": [0, 0, 0] },
    ])
}

fn start(request: Request) -> Game {
    Game::start(pack(&figure(), None, 1.0), request).unwrap()
}

fn look(yaw_limit: Option<&str>, pitch_limit: Option<&str>) -> Request {
    let [yaw_limit, pitch_limit] = [yaw_limit, pitch_limit].map(|limit| limit.map(|limit| limit.parse().unwrap()));
    Request::new("head", Goal::LookAt { at: at(), axis: Direction::FRONT, yaw_limit, pitch_limit })
}

#[track_caller]
fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.distance(expected.into()) < 1e-3, "{found}");
}

#[test]
fn a_root_bone_gives_the_tutorials_numbers() {
    let mut game = start(Request::new("root", Goal::Target { at: "10,66,10".parse().unwrap() }));
    for (yaw, expected) in [(0.0, [48.0, 32.0, -64.0]), (90.0, [64.0, 32.0, 48.0]), (180.0, [-48.0, 32.0, 64.0])] {
        (game.position, game.yaw) = (DVec3::new(7.0, 64.0, 6.0), yaw);
        game.frame(0.05);
        assert_eq!(game.player.offsets()[0].position.to_array(), expected);
    }
}

#[test]
fn limits_and_weight_hold_a_head_back() {
    // At yaw 0 the entity faces +Z, and -X is on its right.
    let right_and_below = DVec3::new(-2.0, -0.5, 0.0);
    let half = Request { weight: Some("0.5".parse().unwrap()), ..look(None, None) };
    for (request, expected) in [
        (look(None, None), [45.0, 90.0, 0.0]),
        (look(Some("60"), Some("-80,10")), [10.0, 60.0, 0.0]),
        (half, [22.5, 45.0, 0.0]),
    ] {
        let mut game = start(request);
        game.set("at", right_and_below);
        game.frame(0.0);
        assert_near(game.angles("head"), expected);
    }
}

#[test]
fn smoothing_does_not_depend_on_the_frame_rate() {
    for frames in [1, 30] {
        let mut head = start(Request { smoothing: 0.5, ..look(None, None) });
        let mut root = start(Request { smoothing: 0.5, ..Request::new("root", Goal::Target { at: at() }) });
        root.set("at", DVec3::Y);
        head.frame(0.0);
        root.frame(0.0);
        assert_near(root.pivot("root"), [0.0, 1.0, 0.0]);
        for game in [&mut head, &mut root] {
            game.set("at", DVec3::new(-1.0, 1.5, 0.0));
            (0..frames).for_each(|_| game.frame(0.5 / f64::from(frames)));
        }
        let closed = 1.0 - (-1.0_f64).exp();
        assert_near(head.angles("head"), [0.0, 90.0 * closed, 0.0]);
        assert_near(root.pivot("root"), [-closed, 1.0 + 0.5 * closed, 0.0]);
    }
}

#[test]
fn a_bone_rests_until_the_server_sets_its_point() {
    let mut game = start(Request::new("head", Goal::Target { at: at() }));
    game.position = DVec3::splat(100.0);
    game.frame(0.0);
    assert_near(game.pivot("head"), [100.0, 101.5, 100.0]);
}

#[test]
fn a_straight_leg_bends_to_its_pole_without_twisting() {
    for (pole, thigh) in [(None, -60.0), (Some("back"), 60.0)] {
        let mut game = start(Request::new("foot", Goal::Ik { at: at(), pole: pole.map(|pole| pole.parse().unwrap()) }));
        game.set("at", DVec3::Y * 6.0 / 16.0);
        game.frame(0.0);
        assert_near(game.angles("thigh"), [thigh, 0.0, 0.0]);
        assert_near(game.angles("shin"), [-2.0 * thigh, 0.0, 0.0]);
        assert!(game.script.warnings[0].message().contains("share a pivot"));
    }
}

#[test]
fn body_pitch_is_undone() {
    let goal = Goal::Target { at: "0,-1,0".parse().unwrap() };
    let mut game =
        start(Request { body_pitch: Some("q.body_x_rotation".parse().unwrap()), ..Request::new("root", goal) });
    game.player.inputs.set("q.body_x_rotation", 90.0).unwrap();
    game.frame(0.0);
    assert_near(game.player.offsets()[0].position, [0.0, 0.0, -16.0]);
}

#[test]
fn a_script_follows_a_clip_that_starts_late_on_any_clock() {
    let bones = json!({ "root": { "rotation": { "0": [0, 0, 0], "1": [0, 90, 40] } } });
    let fast = json!({ "loop": true, "anim_time_update": "q.anim_time + q.delta_time * 2", "bones": bones });
    for clip in [json!({ "bones": bones }), fast] {
        for during in [vec![], vec!["clip".to_owned()]] {
            let request = Request { during, ..Request::new("head", Goal::Target { at: at() }) };
            let mut game = Game::start(pack(&figure(), Some(&clip), 1.0), request).unwrap();
            game.set("at", DVec3::ONE);
            game.player.memory.set("paused", true);
            [0.0, 7.3].into_iter().for_each(|seconds| game.frame(seconds));
            game.player.memory.set("paused", false);
            game.frame(0.07);
            for frame in 0..20 {
                game.frame(0.07);
                assert!(game.miss("head", DVec3::ZERO, DVec3::ONE) < 0.01, "frame {frame}");
            }
        }
    }
}

#[test]
fn smoothing_trails_the_point_and_not_the_body() {
    let sway =
        json!({ "loop": true, "bones": { "root": { "rotation": [0, "math.sin(q.life_time * 400) * 50", 10] } } });
    let mut game =
        Game::start(pack(&figure(), Some(&sway), 1.0), Request { smoothing: 0.2, ..look(None, None) }).unwrap();
    let off = |game: &Game, point: DVec3| {
        game.matrix("head").transform_vector3(DVec3::NEG_Z).angle_between(point - game.pivot("head")).to_degrees()
    };
    let (first, second) = (DVec3::new(1.0, 2.0, 5.0), DVec3::new(-4.0, 2.0, 5.0));
    game.set("at", first);
    [0.0, 10.0].into_iter().for_each(|seconds| game.frame(seconds));
    for _ in 0..20 {
        game.frame(0.05);
        assert!(off(&game, first) < 0.01);
    }
    game.set("at", second);
    game.frame(0.2);
    assert!((15.0..22.0).contains(&off(&game, second)), "{}", off(&game, second));
}

#[test]
fn a_script_that_misses_is_refused() {
    let goal = Goal::Line {
        from: "0,0,0".parse().unwrap(),
        to: "3000000,50,7000000".parse().unwrap(),
        axis: None,
        thickness: 1.0,
    };
    let error = Game::start(pack(&figure(), None, 1.0), Request::new("beam", goal)).err().unwrap();
    assert_eq!(error.code(), Some("tolerance"));
}

#[test]
fn bones_with_alike_names_share_no_variable() {
    let names = ["arm.l", "arm_l", "arm-l", "arm", "arm_target", "手"];
    let files = pack(&names.map(|name| json!({ "name": name })).into(), None, 1.0);
    let script = |name| Game::start(files.clone(), Request::new(name, Goal::Target { at: at() })).unwrap().script;
    let mut variables: Vec<_> = names.into_iter().flat_map(|name| script(name).initialize).collect();
    variables.sort();
    assert!(variables.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn points_split_at_their_own_commas_and_refuse_the_rest() {
    let Point::Coordinates(parts) = "-1, math.max(v.a, 2) + 1, q.property('a,(b')".parse().unwrap() else { panic!() };
    let texts = parts.map(|part| part.term().to_string());
    assert_eq!(texts, ["(-1)", "(math.max((v.a ?? 0), 2) + 1)", "q.property('a,(b')"]);
    for (text, words) in [
        ("1,2", "has 2"),
        ("1,,2", "is empty"),
        ("1,2,q.postion(0)", "q.position"),
        ("1,2,v.a = 1;", "statements"),
        ("1,2,math.sqrt(-1)", "finite"),
        ("1,2,1e9", "outside any world"),
        ("1,2,this", "no value"),
        ("property:a:b');", "NAMESPACE:NAME"),
    ] {
        assert!(text.parse::<Point>().unwrap_err().to_string().contains(words), "{text}");
    }
}
