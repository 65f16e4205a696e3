//! The player against poses recorded from Blockbench, and on whole client entities.
#![allow(clippy::unwrap_used)]

mod entity;

use std::fs;

use animc_bedrock::Skeleton;
use animc_bedrock::files::Definitions;
use animc_bedrock::player::{CompiledEntity, Player};
use animc_files::json::Json;
use glam::{DAffine3, DMat4};

fn numbers(json: &Json) -> Vec<f64> {
    json.as_f64().into_iter().chain(json.items().iter().flat_map(numbers)).collect()
}

fn rows(matrix: DAffine3) -> Vec<f64> {
    DMat4::from(matrix).transpose().to_cols_array().into()
}

/// Each file of `golden/` holds a geometry, its animations, and what Blockbench 5.1.5 showed for them in model space.
#[test]
fn every_pose_matches_blockbench() {
    let cases: Vec<_> = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/player/golden")).unwrap().collect();
    assert_eq!(cases.len(), 43);
    for path in cases.into_iter().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&path).unwrap();
        let (case, files) = (Json::parse(&text).unwrap(), Definitions::parse(text.as_bytes()).unwrap());
        let by_id = |id: &Json| files.animations.iter().find(|animation| Some(&*animation.id) == id.as_str()).unwrap();
        let stage = CompiledEntity::new(Skeleton::new(&files.geometries[0]).unwrap());
        let mut start = Player::new(stage.playing(case.get("play").unwrap().items().iter().map(by_id)).unwrap());
        for (name, value) in
            case.get("script").and_then(Json::as_str).unwrap().split(';').filter_map(|set| set.split_once('='))
        {
            start.inputs.set(name, value.trim().parse::<f32>().unwrap()).unwrap();
        }
        // Molang counts in 32 bits.
        let tolerance = if path.file_name().unwrap().to_string_lossy().starts_with("molang") { 1e-5 } else { 1e-6 };
        for sample in case.get("samples").unwrap().items() {
            let (mut player, time) = (start.clone(), sample.get("time").and_then(Json::as_f64).unwrap());
            player.advance_to(time).unwrap();
            for (joint, matrix) in player.skeleton().joints().iter().zip(player.pose()) {
                let check = |what: &[&str], found: Vec<f64>| {
                    let expected = numbers(sample.at(&[&["bones", &joint.name], what].concat()).unwrap());
                    let close = found.len() == expected.len()
                        && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < tolerance);
                    assert!(close, "{path:?}, {} {what:?} at {time}:\n{found:?}\n{expected:?}", joint.name);
                };
                let bone = &files.geometries[0].bones[joint.bone];
                let corners = bone.cubes.iter().flat_map(|cube| bone.cube_corners(cube));
                check(&["matrix"], rows(matrix));
                check(&["cubes"], corners.flat_map(|corner| matrix.transform_point3(corner).to_array()).collect());
                for locator in &bone.locators {
                    check(&["locators", &locator.name], rows(matrix * bone.locator_matrix(locator)));
                }
            }
        }
    }
}
