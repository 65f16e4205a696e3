use std::f64::consts::TAU;

use animc_core::{Cube, Curve, Node, Rig, Side, Texture};
use glam::{DAffine3, DQuat, DVec2, Vec2, Vec4};

use super::*;
use crate::mesh::{Image, Influence, Joint, Material, Mesh, Primitive};
use animc_files::image::encode_png;
use animc_files::names::is_locator_name;

const WHOLE_IMAGE: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];

fn add_quad(primitive: &mut Primitive, corners: [DVec3; 4], uvs: [[f32; 2]; 4]) {
    let start = primitive.positions.len() as u32;
    primitive.positions.extend(corners.map(|corner| corner.as_vec3()));
    primitive.uvs.extend(uvs.map(Vec2::from_array));
    primitive.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|corner| start + corner)));
}

fn cuboid(center: [f64; 3], size: [f64; 3]) -> Cube {
    Cube::new(0, center.into(), size.into())
}

fn sides_of(cubes: &[Cube], sides: &[Side], uvs: [[f32; 2]; 4]) -> Primitive {
    let mut primitive = Primitive { material: Some(0), ..Primitive::default() };
    // Side by side, so that no box is contiguous in the source.
    for side in sides {
        cubes
            .iter()
            .for_each(|cube| add_quad(&mut primitive, side.corners().map(|corner| cube.corners()[corner]), uvs));
    }
    primitive
}

fn closed(cubes: &[Cube]) -> Primitive {
    sides_of(cubes, &Side::ALL, WHOLE_IMAGE)
}

/// Every texel differs.
fn image() -> Texture {
    Texture { width: 4, height: 4, rgba: (0..16).flat_map(|at| [at % 4 * 80, at / 4 * 80, 7, 255]).collect() }
}

fn scene(primitives: Vec<Primitive>) -> Scene {
    let bytes = encode_png(&image()).unwrap();
    Scene {
        meshes: vec![Mesh { node: 0, primitives, joints: Vec::new() }],
        materials: vec![Material { image: Some(0), ..Material::default() }],
        images: vec![Image { name: "skin".into(), bytes }],
        ..Scene::default()
    }
}

fn build_with(scene: &Scene, clips: Vec<Clip>, options: &CubeOptions) -> Report {
    let rig = Rig::new(["body", "arm", "hand", "tip"].map(|name| Node::new(name, None)).into());
    let asset = Asset::new(rig, clips);
    from_meshes(scene, &asset, options, 1.0, Some(&Vec::from_iter(&asset.clips))).unwrap()
}

fn build(scene: &Scene) -> (Option<Model>, Vec<String>) {
    let report = build_with(scene, Vec::new(), &CubeOptions::default());
    (report.model, report.warnings.iter().map(|warning| warning.message().to_owned()).collect())
}

fn exact(scene: &Scene) -> Model {
    let (model, warnings) = build(scene);
    assert_eq!(warnings, [""; 0]);
    model.unwrap()
}

fn assert_same_boxes(model: &Model, wanted: &[Cube]) {
    assert_eq!(model.cubes.len(), wanted.len());
    for cube in wanted {
        let holds = |found: &Cube| cube.corners().iter().all(|a| found.corners().iter().any(|b| a.distance(*b) < 1e-5));
        assert!(model.cubes.iter().any(|found| holds(found) && !found.stand_in), "no box for {cube:?}");
    }
}

/// The colours that the faces through a point show there.
fn colours_at(model: &Model, point: DVec3) -> Vec<[u8; 4]> {
    let faces = model
        .cubes
        .iter()
        .flat_map(|cube| Side::ALL.into_iter().zip(cube.faces).map(move |(side, face)| (cube, side, face)));
    let hits = faces.filter_map(|(cube, side, face)| {
        let ([origin, below, _, beside], uv) = (side.corners().map(|corner| cube.corners()[corner]), face?.uv);
        let [x, y] = [beside - origin, below - origin].map(|edge| (point - origin).dot(edge) / edge.length_squared());
        let on_face = (origin + (beside - origin) * x + (below - origin) * y).distance(point) < 1e-4;
        (on_face && [x, y].iter().all(|share| (0.0..1.0).contains(share)))
            .then(|| model.texture.texel(uv[0] + (uv[3] - uv[0]) * x + (uv[1] - uv[0]) * y))
    });
    hits.collect()
}

/// Compares the model with the source at points all over its triangles.
fn assert_same_look(model: &Model, primitive: &Primitive) {
    for triangle in &primitive.triangles {
        for weights in [[0.81, 0.07, 0.12], [0.06, 0.85, 0.09], [0.07, 0.09, 0.84], [0.31, 0.32, 0.37]] {
            let corners = || triangle.iter().map(|&vertex| vertex as usize).zip(weights);
            let point: DVec3 = corners().map(|(vertex, weight)| primitive.positions[vertex].as_dvec3() * weight).sum();
            let uv: DVec2 = corners().map(|(vertex, weight)| primitive.uvs[vertex].as_dvec2() * weight).sum();
            let wanted = image().texel((uv - uv.floor()) * 4.0);
            assert!(colours_at(model, point).contains(&wanted), "{wanted:?} at {point}");
        }
    }
}

#[test]
fn turned_and_mirrored_boxes_keep_their_corners_and_their_texture() {
    for (turn, mirror) in [(0.0, 1.0), (0.7, 1.0), (2.9, -1.0), (TAU / 8.0, -1.0)] {
        let mut cube = cuboid([0.3, 1.0, -2.0], [0.5, 0.75, 0.25]);
        cube.rotation = DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 0.5).normalize(), turn);
        // A negative size turns every triangle inside out, as an applied mirror does.
        cube.size.x *= mirror;
        let source = scene(vec![closed(&[cube.clone()])]);
        let model = exact(&source);
        assert_same_boxes(&model, &[cube]);
        assert_same_look(&model, &source.meshes[0].primitives[0]);
        assert_eq!(model.texture, image());
        assert_eq!(model.cubes[0].rotation == DQuat::IDENTITY, turn == 0.0);
    }
}

#[test]
fn boxes_that_share_faces_edges_and_corners_come_apart() {
    // A block of 3 x 3 x 3 with a hollow middle, and two more that grow from one of its faces.
    let places = (0..27).filter(|&at| at != 13).map(|at| [at % 3, at / 3 % 3, at / 9].map(f64::from));
    let mut cubes = Vec::from_iter(places.map(|center| cuboid(center, [1.0; 3])));
    cubes.extend([cuboid([0.5, 0.0, 0.0], [2.0, 1.0, 1.0]), cuboid([-1.5, 0.0, 0.0], [2.0, 1.0, 1.0])]);
    let model = exact(&scene(vec![closed(&cubes)]));
    assert_same_boxes(&model, &cubes);
    assert!(model.cubes.iter().all(|cube| cube.faces.iter().all(Option::is_some)));
}

#[test]
fn an_open_box_lacks_just_its_missing_faces() {
    let cube = [cuboid([0.0; 3], [1.0, 2.0, 3.0])];
    for count in 2..6 {
        let sides = &[Side::PosX, Side::PosY, Side::NegZ, Side::NegX, Side::PosZ][..count];
        let model = exact(&scene(vec![sides_of(&cube, sides, WHOLE_IMAGE)]));
        assert_same_boxes(&model, &cube);
        assert_eq!(model.cubes[0].faces.map(|face| face.is_some()), Side::ALL.map(|side| sides.contains(&side)));
    }
}

#[test]
fn a_flat_box_or_a_lone_rectangle_has_no_thickness() {
    let mut cube = cuboid([1.0, 2.0, 3.0], [1.0, 0.0, 2.0]);
    cube.rotation = DQuat::from_rotation_z(0.3);
    for (sides, double_sided, faces) in
        [(&Side::ALL[..], false, 2), (&[Side::PosY], true, 2), (&[Side::NegY], false, 1)]
    {
        let mut source = scene(vec![sides_of(&[cube.clone()], sides, WHOLE_IMAGE)]);
        source.materials[0].double_sided = double_sided;
        let model = exact(&source);
        assert_same_boxes(&model, &[cube.clone()]);
        assert_eq!((model.cubes[0].size.y, model.cubes[0].faces.iter().flatten().count()), (0.0, faces));
    }
}

#[test]
fn a_prism_keeps_its_faces_and_a_smooth_tube_gets_a_fitted_cube_for_each_flat_strip() {
    for (sides, rings, cubes) in [(8, 1, 8), (24, 4, 24), (48, 4, 48)] {
        let mut tube = Primitive { material: Some(0), ..Primitive::default() };
        let at = |side: u32, ring: u32| {
            DQuat::from_rotation_y(TAU * f64::from(side % sides) / f64::from(sides)) * DVec3::new(1.0, ring.into(), 0.0)
        };
        for (side, ring) in (0..sides * rings).map(|quad| (quad % sides, quad / sides)) {
            let corners = [at(side, ring), at(side + 1, ring), at(side + 1, ring + 1), at(side, ring + 1)];
            add_quad(&mut tube, corners, WHOLE_IMAGE);
        }
        let model = build(&scene(vec![tube])).0.unwrap();
        assert_eq!((model.cubes.len(), model.cubes[0].stand_in), (cubes, sides > 32));
    }
}

#[test]
fn a_box_split_over_materials_gets_one_atlas() {
    let cube = [cuboid([0.0; 3], [1.0; 3])];
    let part = |sides: &[Side], material| Primitive { material, ..sides_of(&cube, sides, WHOLE_IMAGE) };
    let mut painted = part(&[Side::PosZ], None);
    painted.colours = vec![Vec4::new(0.0, 0.0, 1.0, 1.0); 4];
    let mut source = scene(vec![
        part(&Side::ALL[..2], Some(0)),
        part(&[Side::PosY], Some(1)),
        part(&[Side::NegY], Some(2)),
        painted,
        part(&[Side::NegZ], None),
    ]);
    source.materials.push(Material { colour: Vec4::new(1.0, 0.216, 0.0, 0.5), ..Material::default() });
    source.materials.push(Material { colour: Vec4::new(0.0, 0.0, 1.0, 1.0), image: Some(0), ..Material::default() });
    let model = exact(&source);
    assert_same_boxes(&model, &cube);
    assert_same_look(&model, &source.meshes[0].primitives[0]);
    let seen = Side::ALL.map(|side| colours_at(&model, side.normal() / 2.0)[0]);
    assert_eq!(seen[2..], [[255, 128, 0, 128], [0, 0, 7, 255], [0, 0, 255, 255], [255; 4]]);
}

#[test]
fn uvs_that_are_no_rectangle_inside_the_image_are_redrawn() {
    let cube = [cuboid([0.0; 3], [1.0; 3])];
    let tiled = WHOLE_IMAGE.map(|[u, v]| [u * 2.0 - 0.5, v * 3.0]);
    let folded = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 1.0]];
    let shifted = WHOLE_IMAGE.map(|[u, v]| [v - 3.0, u + 1.0]);
    let one_texel = [[0.3, 0.6]; 4];
    for (uvs, redrawn) in [(tiled, true), (folded, true), (shifted, false), (one_texel, false)] {
        let source = scene(vec![sides_of(&cube, &Side::ALL, uvs)]);
        let model = exact(&source);
        assert_same_look(&model, &source.meshes[0].primitives[0]);
        assert_eq!(model.texture != image(), redrawn);
    }
}

#[test]
fn a_rigid_skin_puts_each_box_in_its_joint_and_a_soft_one_in_the_strongest() {
    let skinned = |x: f64, pulls: [(u32, f32); 2]| {
        let mut primitive = closed(&[cuboid([x, 0.0, 0.0], [1.0; 3])]);
        primitive.influences =
            pulls.map(|(joint, weight)| Influence { joint, weight }).repeat(primitive.positions.len());
        primitive
    };
    let mut source = scene(vec![skinned(5.0, [(0, 1.0), (1, 0.0)]), skinned(6.0, [(1, 0.8), (2, 0.2)])]);
    let mesh_to_joint = DAffine3::from_translation(DVec3::X * -5.0);
    source.meshes[0].joints = [1, 2, 3].map(|node| Joint { node, mesh_to_joint }).into();
    let (model, warnings) = build(&source);
    let model = model.unwrap();
    let found = Vec::from_iter(model.cubes.iter().map(|cube| (cube.node, cube.center, cube.stand_in)));
    assert_eq!(found, [(1, DVec3::ZERO, false), (2, DVec3::X, true)]);
    assert_eq!(model.deformers, BTreeSet::from([3]));
    assert_eq!(warnings, [""; 0]);
}

/// A capped cylinder along Y, 0.2 across and 2 long.
fn rod(place: DAffine3) -> Primitive {
    let mut primitive = Primitive::default();
    let at = |step: u32, radius: f64, y: f64| {
        place.transform_point3(DQuat::from_rotation_y(TAU * f64::from(step % 16) / 16.0) * DVec3::new(0.0, y, radius))
    };
    for step in 0..16 {
        for [(r, y), (next_r, next_y)] in [[(0.1, 1.0), (0.1, -1.0)], [(0.0, 1.0), (0.1, 1.0)]] {
            add_quad(
                &mut primitive,
                [at(step, r, y), at(step, next_r, next_y), at(step + 1, next_r, next_y), at(step + 1, r, y)],
                WHOLE_IMAGE,
            );
        }
    }
    primitive.colours = primitive.positions.iter().map(|_| Vec4::new(1.0, 0.0, 0.0, 1.0)).collect();
    primitive
}

#[test]
fn blocky_cubes_follow_slanted_and_separate_shapes_in_their_colour() {
    let slant = DAffine3::from_rotation_z(0.7);
    let rods = scene(vec![rod(slant), rod(DAffine3::from_translation(DVec3::Z * 9.0) * slant)]);
    let options = CubeOptions { look: Some(Look::Blocky), max_cubes: Some(2), ..CubeOptions::default() };
    let model = build_with(&rods, Vec::new(), &options).model.unwrap();
    assert_eq!(model.cubes.len(), 2);
    for cube in &model.cubes {
        assert!(
            cube.stand_in
                && (cube.size.max_element() - 2.0).abs() < 0.1
                && (0.14..0.21).contains(&cube.size.min_element()),
            "{cube:?}"
        );
        assert!(cube.faces.iter().all(|face| model.texture.texel(face.unwrap().uv[0]) == [255, 0, 0, 255]));
    }
}

/// A box whose sides are cut into `cuts` by `cuts` quads, with each side showing the whole image.
fn cut_box(cube: &Cube, cuts: u32) -> Primitive {
    let mut primitive = Primitive { material: Some(0), ..Primitive::default() };
    for side in Side::ALL {
        let [origin, below, _, beside] = side.corners().map(|corner| cube.corners()[corner]);
        for cell in 0..cuts * cuts {
            let uvs = WHOLE_IMAGE
                .map(|[u, v]| [(u + (cell % cuts) as f32) / cuts as f32, (v + (cell / cuts) as f32) / cuts as f32]);
            let corners = uvs.map(|[u, v]| origin + (beside - origin) * f64::from(u) + (below - origin) * f64::from(v));
            add_quad(&mut primitive, corners, uvs);
        }
    }
    primitive
}

#[test]
fn boxes_with_loop_cuts_are_one_cube_each_on_their_own_image() {
    let mut turned = cuboid([5.0, 0.0, 0.0], [1.0, 2.0, 3.0]);
    turned.rotation = DQuat::from_rotation_z(0.4) * DQuat::from_rotation_x(1.0);
    let wanted = [cuboid([0.0; 3], [1.0; 3]), cuboid([1.0, 0.0, 0.0], [1.0; 3]), turned];
    let model = exact(&scene(wanted.iter().map(|cube| cut_box(cube, 4)).collect()));
    assert_same_boxes(&model, &wanted);
    assert_eq!(model.texture, image());
    assert_same_look(&model, &cut_box(&wanted[2], 4));
}

/// Weights that pass from node 1 to node 2 about y = 0, and a clip that bends the second by a right angle.
fn elbow(mut limb: Primitive) -> (Scene, Clip) {
    let pulls = |at: &glam::Vec3| {
        let lower = (0.5 - at.y * 2.0).clamp(0.0, 1.0);
        [Influence { joint: 0, weight: 1.0 - lower }, Influence { joint: 1, weight: lower }]
    };
    limb.influences = limb.positions.iter().flat_map(pulls).collect();
    let mut source = scene(vec![limb]);
    source.meshes[0].joints = [1, 2].map(|node| Joint { node, mesh_to_joint: DAffine3::IDENTITY }).into();
    let mut clip = Clip::new("bend");
    clip.tracks_mut(2).rotation =
        Some(Curve::linear(vec![0.0, 1.0], vec![DQuat::IDENTITY, DQuat::from_rotation_x(TAU / 4.0)]));
    clip.span_keys();
    (source, clip)
}

#[test]
fn a_bendy_box_is_one_cube_for_each_joint_and_they_meet_in_a_mitre() {
    let (source, clip) = elbow(cut_box(&cuboid([0.0; 3], [0.5, 2.0, 0.5]), 8));
    let model = build_with(&source, vec![clip], &CubeOptions::default()).model.unwrap();
    assert_eq!((model.cubes.len(), &model.texture), (2, &image()));
    for cube in &model.cubes {
        let sign = if cube.node == 1 { 1.0 } else { -1.0 };
        let ends = [-0.5, 0.5].map(|end| sign * cube.center.y + end * cube.size.y);
        assert!((ends[0] + 0.25).abs() < 0.01 && (ends[1] - 1.0).abs() < 1e-6, "{cube:?}");
        assert!(cube.faces.iter().all(Option::is_some));
    }
    assert_ne!(model.cubes[0].size.x, model.cubes[1].size.x, "their sides would z-fight");
}

/// An ellipsoid of `rings` by `rings` quads.
fn ellipsoid(radii: DVec3, rings: u32) -> Primitive {
    let mut primitive = Primitive { material: Some(0), ..Primitive::default() };
    for cell in 0..rings * rings {
        let uvs = WHOLE_IMAGE
            .map(|[u, v]| [(u + (cell % rings) as f32) / rings as f32, (v + (cell / rings) as f32) / rings as f32]);
        let at = |[u, v]: [f32; 2]| {
            DQuat::from_rotation_y(TAU * f64::from(u))
                * DQuat::from_rotation_x(TAU / 2.0 * f64::from(v))
                * DVec3::Y
                * radii
        };
        add_quad(&mut primitive, uvs.map(at), uvs);
    }
    primitive
}

#[test]
fn a_bent_smooth_limb_shows_no_crack_and_more_cubes_match_it_better() {
    let (source, clip) = elbow(ellipsoid(DVec3::new(0.25, 1.0, 0.25), 40));
    let outlines = [12, 300].map(|cubes| {
        let options = CubeOptions { max_cubes: Some(cubes), atlas_size: Some(256), ..CubeOptions::default() };
        let report = build_with(&source, vec![clip.clone()], &options);
        let (model, look) = (report.model.unwrap(), report.look.unwrap());
        assert!(model.cubes.len() <= cubes && model.texture.width.max(model.texture.height) <= 256);
        assert!(cubes == 12 || look.holes == 0.0, "{look:?}");
        look.outline
    });
    assert!(outlines[0] < 0.9 && outlines[1] > 0.92, "{outlines:?}");
}

#[test]
fn a_poor_likeness_is_a_warning_that_says_what_helps() {
    let options = CubeOptions { max_cubes: Some(1), ..CubeOptions::default() };
    let report = build_with(&scene(vec![ellipsoid(DVec3::ONE, 20)]), Vec::new(), &options);
    assert!(report.look.unwrap().outline < 0.8);
    assert!(report.warnings[0].cure().unwrap().contains("--max-cubes"));
}

#[test]
fn a_joint_that_no_clip_moves_still_carries_its_part() {
    let (source, _) = elbow(ellipsoid(DVec3::ONE, 16));
    for cube in &build(&source).0.unwrap().cubes {
        assert_eq!(cube.node, if cube.center.y > 0.0 { 1 } else { 2 }, "{cube:?}");
    }
}

#[test]
fn a_large_exact_box_does_not_hide_a_poor_fit() {
    let options = CubeOptions { max_cubes: Some(2), ..CubeOptions::default() };
    let source = scene(vec![ellipsoid(DVec3::ONE, 20), closed(&[cuboid([0.0, -2.0, 0.0], [40.0, 1.0, 40.0])])]);
    assert!(build_with(&source, Vec::new(), &options).look.unwrap().outline < 0.8);
}

#[test]
fn a_limb_gets_the_same_cubes_if_its_clip_plays_it_small() {
    let (source, clip) = elbow(ellipsoid(DVec3::new(0.25, 1.0, 0.25), 12));
    let mut small = clip.clone();
    for node in [1, 2] {
        small.tracks_mut(node).scale = Some(Curve::linear(vec![0.0], vec![DVec3::splat(0.2)]));
    }
    let [usual, small] =
        [clip, small].map(|clip| build_with(&source, vec![clip], &CubeOptions::default()).look.unwrap());
    assert!(small.holes < 1e-4 && (small.outline - usual.outline).abs() < 0.01, "{small:?} {usual:?}");
}

#[test]
fn a_part_that_rests_shrunk_is_fitted_at_the_size_it_shows_and_has_no_height() {
    let mut source = scene(vec![ellipsoid(DVec3::ONE, 12)]);
    source.meshes.push(Mesh { node: 1, primitives: vec![ellipsoid(DVec3::splat(4.0), 12)], joints: Vec::new() });
    let mut rig = Rig::new(vec![Node::new("body", None), Node::new("shield", None)]);
    (rig.nodes[1].rest.scale, rig.nodes[1].rest.translation) = (DVec3::splat(0.001), DVec3::Y * 9.0);
    let mut clip = Clip::new("block");
    clip.tracks_mut(1).scale = Some(Curve::linear(vec![0.0], vec![DVec3::ONE]));
    let asset = Asset::new(rig, vec![clip]);
    let report = from_meshes(&source, &asset, &CubeOptions::default(), 1.0, Some(&[&asset.clips[0]])).unwrap();
    assert!(report.look.unwrap().outline > 0.97, "{:?}", report.look);
    assert_eq!(rest_bounds(&source, &asset).unwrap().map(|corner| corner.y), [-1.0, 1.0]);
}

#[test]
fn a_masked_material_is_cut_out_and_a_blended_one_is_translucent_in_part() {
    let mut source = scene(vec![closed(&[cuboid([0.0; 3], [1.0; 3])])]);
    let mut visor = image();
    visor.rgba.as_chunks_mut::<4>().0[..4].iter_mut().for_each(|texel| texel[3] = 90);
    source.images[0].bytes = encode_png(&visor).unwrap();
    for (cutoff, alpha) in [(None, 90), (Some(0.5), 0), (Some(0.2), 255)] {
        source.materials[0].cutoff = cutoff;
        let model = exact(&source);
        assert_eq!(model.texture.rgba[3], alpha);
        assert_eq!(is_translucent_cube(&model.cubes[0], &model.texture), alpha == 90);
    }
}

#[test]
fn a_box_that_stands_on_the_loop_cuts_of_another_does_not_split_it() {
    let wanted = [cuboid([0.0; 3], [4.0; 3]), cuboid([0.0, 3.0, 0.0], [2.0; 3])];
    assert_same_boxes(&exact(&scene(vec![cut_box(&wanted[0], 4), cut_box(&wanted[1], 2)])), &wanted);
}

#[test]
fn faces_in_one_plane_are_moved_apart() {
    let mut cubes = [
        cuboid([0.0; 3], [2.0, 2.0, 0.0]),
        cuboid([0.1, 0.0, 0.0], [1.0, 1.0, 0.0]),
        cuboid([9.0, 0.0, 0.0], [1.0, 1.0, 0.0]),
    ];
    overlaps::separate(&mut cubes, 0.01);
    assert_eq!(cubes.map(|cube| cube.center.z), [0.0, 0.01, 0.0]);
}

#[test]
fn a_broken_mesh_or_image_is_a_warning_by_name() {
    let mut source = scene(vec![closed(&[cuboid([0.0; 3], [1.0; 3])])]);
    source.images[0].bytes = b"\x89PNG and no more".to_vec();
    let (model, warnings) = build(&source);
    assert_eq!(colours_at(&model.unwrap(), DVec3::X / 2.0), [[255; 4]]);
    assert!(warnings[0].starts_with("the texture \"skin\" is left out"));

    source.meshes[0].primitives[0].triangles[3][1] = 24;
    let (model, warnings) = build(&source);
    assert!(model.is_none() && warnings[0].starts_with("the mesh of node \"body\" is left out"));
}

#[test]
fn only_the_word_locator_marks_one() {
    assert_eq!(
        ["Locator.001", "locator", "locatorial", "loc", "剑剑剑"].map(is_locator_name),
        [true, true, false, false, false]
    );
}
