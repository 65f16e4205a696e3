//! Every generator on random rigs, clips, placements and points.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const BONES: [&str; 5] = ["root", "Body", "upper.arm", "lower", "end"];

fn vector(reach: f64) -> impl Strategy<Value = DVec3> {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(DVec3::from)
}

/// Right angles are as common in real rigs as they are hard on Euler angles.
fn angles() -> impl Strategy<Value = DVec3> {
    let angle =
        || prop_oneof![2 => Just(0.0), 2 => (-2..=2).prop_map(|turns| 90.0 * f64::from(turns)), 3 => -180.0..180.0];
    [angle(), angle(), angle()].prop_map(DVec3::from)
}

fn bones() -> impl Strategy<Value = Value> {
    let step = prop_oneof![Just(DVec3::NEG_Y * 6.0), vector(14.0).prop_filter("a segment", |step| step.length() > 2.0)];
    prop::collection::vec((step, angles()), BONES.len()).prop_map(|links| {
        let mut pivot = DVec3::ZERO;
        let bone = |(index, (step, rotation)): (usize, (DVec3, DVec3))| {
            pivot += step;
            // From 1 px above the pivot to 9 px below it, and off centre.
            let cube = json!({ "origin": (pivot + DVec3::new(1.0, -9.0, -1.0)).to_array(), "size": [1, 10, 2] });
            let mut bone = json!({ "name": BONES[index], "pivot": pivot.to_array(), "rotation": rotation.to_array(), "cubes": [cube] });
            index.checked_sub(1).inspect(|&parent| bone["parent"] = json!(BONES[parent]));
            bone
        };
        links.into_iter().enumerate().map(bone).collect()
    })
}

/// Linear, jumping and smooth keys, and Molang, on every channel of every bone.
fn clip() -> impl Strategy<Value = Value> {
    let channel = |reach: f64, around: f64| {
        (0..5, [vector(reach), vector(reach), vector(reach)]).prop_map(move |(form, values)| {
            let [a, b, c] = values.map(|value| (value + around).to_array());
            let smooth = |value| json!({ "post": value, "lerp_mode": "catmullrom" });
            match form {
                0 => json!([around, around, around]),
                1 => json!({ "0.0": a, "0.45": b, "1.0": c }),
                2 => json!({ "0.2": a, "0.5": { "pre": b, "post": c }, "0.9": a }),
                3 => json!({ "0.0": smooth(a), "0.3": smooth(b), "1.0": smooth(c) }),
                _ => json!([
                    format!("{} + math.sin(q.anim_time * 360) * {}", a[0], reach / 4.0),
                    b[1],
                    format!("{} + this / 8", c[2])
                ]),
            }
        })
    };
    let bone = (channel(4.0, 0.0), channel(120.0, 0.0), channel(0.3, 1.0))
        .prop_map(|(position, rotation, scale)| json!({ "position": position, "rotation": rotation, "scale": scale }));
    let looping = prop::sample::select(vec![json!(true), json!(false), json!("hold_on_last_frame")]);
    (prop::collection::vec(bone, BONES.len()), looping).prop_map(|(bones, looping)| {
        json!({ "loop": looping, "animation_length": 1, "bones": Value::from_iter(BONES.into_iter().zip(bones)) })
    })
}

#[derive(Clone, Debug)]
struct Case {
    bones: Value,
    clip: Option<Value>,
    scale: f64,
    position: DVec3,
    yaw: f64,
    time: f64,
    /// From the entity, in blocks.
    offsets: [DVec3; 2],
}

fn case() -> impl Strategy<Value = Case> {
    let placement = (vector(1000.0), -180.0..180.0, 0.0..1.5, [vector(12.0), vector(12.0)]);
    (bones(), prop::option::weighted(0.3, clip()), prop_oneof![Just(1.0), 0.3..3.0], placement).prop_map(
        |(bones, clip, scale, (position, yaw, time, offsets))| Case {
            bones,
            clip,
            scale,
            position,
            yaw,
            time,
            offsets,
        },
    )
}

impl Case {
    /// The game at the case's time, its two points, and the miss that is allowed.
    fn play(&self, goal: Goal) -> (Game, [DVec3; 2], f64) {
        let files = pack(&self.bones, self.clip.as_ref(), self.scale);
        let during = Vec::from_iter((self.clip.is_some() && self.yaw > 0.0).then(|| "clip".to_owned()));
        let mut game = Game::start(files, Request { during, ..Request::new("END", goal) }).unwrap();
        (game.position, game.yaw) = (self.position, self.yaw);
        let points = self.offsets.map(|offset| self.position + offset);
        game.set("at", points[0]);
        game.set("other", points[1]);
        game.frame(0.0);
        game.frame(self.time);
        (game, points, if self.clip.is_some() { 0.1 } else { 0.05 })
    }
}

/// Each frame checks that all is finite and initialised.
fn try_singular_points(game: &mut Game, bone: &str) {
    for away in [0.0, 1.0, -1.0, 1e7] {
        let point = game.pivot(bone) + DVec3::Y * away;
        game.set("at", point);
        game.set("other", point);
        game.frame(0.0);
    }
}

fn other() -> Point {
    "property:demo:other".parse().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn target_lands(case in case()) {
        let (mut game, [point, _], allowed) = case.play(Goal::Target { at: at() });
        prop_assert!(game.miss("end", DVec3::ZERO, point) < allowed);
        try_singular_points(&mut game, "end");
    }

    #[test]
    fn look_at_aims(case in case(), axis in prop::sample::select(&["front", "+x", "down", "+z"][..])) {
        let axis: Direction = axis.parse().unwrap();
        let (mut game, [point, _], _) = case.play(Goal::LookAt { at: at(), axis, yaw_limit: None, pitch_limit: None });
        let aim = game.matrix("end").transform_vector3(file_to_model(axis.vector()));
        prop_assert!(aim.angle_between(point - game.pivot("end")).to_degrees() < 0.05);
        try_singular_points(&mut game, "end");
    }

    #[test]
    fn line_spans(case in case()) {
        let (mut game, [to, from], allowed) = case.play(Goal::Line { from: other(), to: at(), axis: None, thickness: 1.0 });
        prop_assert!(game.miss("end", DVec3::new(1.5, 1.0, 0.0), from) < allowed);
        prop_assert!(game.miss("end", DVec3::new(1.5, -9.0, 0.0), to) < allowed);
        try_singular_points(&mut game, "end");
    }

    #[test]
    fn ik_reaches_or_points(case in case(), has_pole in any::<bool>(), share in 0.05..0.95) {
        let (mut game, [far, pole], allowed) = case.play(Goal::Ik { at: at(), pole: has_pole.then(|| Pole::Point(other())) });
        // In the frame of the hip's parent, where no scale bends the limb.
        let into_body = game.matrix("body").inverse();
        let joints = |game: &Game| ["upper.arm", "lower", "end"].map(|bone| into_body.transform_point3(game.pivot(bone)));
        let [hip, knee, foot] = joints(&game);
        let (upper, lower) = (hip.distance(knee), knee.distance(foot));
        let way = (into_body.transform_point3(far) - hip).normalize();
        let along = |distance: f64| into_body.inverse().transform_point3(hip + way * distance);

        game.set("at", along(3.0 * (upper + lower)));
        game.frame(0.0);
        prop_assert!(game.miss("end", DVec3::ZERO, along(upper + lower)) < allowed);
        let near = along((upper - lower).abs() + share * 2.0 * upper.min(lower));
        game.set("at", near);
        game.frame(0.0);
        prop_assert!(game.miss("end", DVec3::ZERO, near) < allowed);
        let out = |point: DVec3| (point - hip).reject_from(way).normalize();
        prop_assert!(!has_pole || out(joints(&game)[1]).dot(out(into_body.transform_point3(pole))) > 0.999);
        try_singular_points(&mut game, "upper.arm");
    }

    #[test]
    fn locate_tells(case in case()) {
        let (game, _, allowed) = case.play(Goal::Locate);
        let told = game.script.variables.clone().unwrap().map(|name| game.player.memory.get(&name[2..]).unwrap().number());
        prop_assert!(game.miss("end", DVec3::ZERO, told.map(f64::from).into()) < allowed);
    }
}
