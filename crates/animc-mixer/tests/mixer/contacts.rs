use animc_core::glam::{DAffine3, DQuat, DVec3};
use animc_mixer::{Body, Contact, hit_windows};

use crate::fighter::*;

/// An opponent at rest, whose head is a capsule from 1.5 to 1.6 high.
fn opponent(at: DVec3) -> Body {
    let mut body = Body::default();
    body.move_to(&graph().zones, &rig().rest_world(), &DAffine3::from_translation(at), |_| true);
    body
}

fn fist_moving(path: &[DVec3]) -> Body {
    let mut body = Body::default();
    for &at in path {
        body.move_to(&graph().zones, &[DAffine3::from_translation(at); 4], &DAffine3::IDENTITY, |_| true);
    }
    body
}

#[test]
fn a_fist_that_crosses_a_head_between_two_ticks_hits_it() {
    let head = opponent(DVec3::ZERO);
    let (before, after) = (DVec3::new(0.0, 1.55, -1.0), DVec3::new(0.0, 1.55, 1.0));
    assert_eq!(fist_moving(&[before]).contacts(&head).count() + fist_moving(&[after]).contacts(&head).count(), 0);

    let contacts: Vec<Contact> = fist_moving(&[before, after]).contacts(&head).collect();
    assert_eq!((contacts.len(), contacts[0].striker, contacts[0].zone, contacts[0].damage), (1, 0, 1, 6.0));
    assert!((contacts[0].fraction - 0.425).abs() < 1e-9);
    assert!(contacts[0].point.abs_diff_eq(DVec3::new(0.0, 1.55, -0.1), 1e-9));
}

#[test]
fn a_millimetre_decides_a_graze() {
    for (aside, hits) in [(0.149, 1), (0.151, 0)] {
        let fist = fist_moving(&[DVec3::new(aside, 1.55, -5.0), DVec3::new(aside, 1.55, 5.0)]);
        assert_eq!(fist.contacts(&opponent(DVec3::ZERO)).count(), hits);
    }
}

#[test]
fn a_teleport_hits_nothing_on_the_way() {
    let mut fist = fist_moving(&[DVec3::new(0.0, 1.55, -1.0)]);
    fist.reset();
    fist.move_to(&graph().zones, &rig().rest_world(), &DAffine3::from_translation(DVec3::Z), |_| true);
    assert_eq!(fist.contacts(&opponent(DVec3::ZERO)).count(), 0);
}

#[test]
fn a_striker_is_on_only_in_its_states_and_follows_the_placement() {
    let (mut player, mut body) = (player(), Body::default());
    let placement = DAffine3::from_scale_rotation_translation(DVec3::splat(2.0), DQuat::IDENTITY, DVec3::X);
    player.place(&placement, &mut body);
    assert_eq!(body.capsule(0), None);
    player.set(ATTACK, 1.0);
    step(&mut player, 0.0);
    player.place(&placement, &mut body);
    assert_eq!(body.capsule(0).map(|fist| (fist.ends[0], fist.radius)), Some((DVec3::new(1.0, 3.0, 0.0), 0.1)));
}

#[test]
fn a_hit_window_runs_from_the_first_touch_to_the_last() {
    let (zones, mut punch) = (graph().zones, clips().remove(PUNCH));
    punch.tracks.values_mut().for_each(|tracks| tracks.rotation = None);
    // The fist goes 4 m/s out to 1 m and back, and touches from 0.9 m on.
    let windows = hit_windows(&rig(), &punch, &zones, |_| true, &opponent(DVec3::Z * 1.05));
    let [start, end] = windows[0].events(&zones, &zones);
    assert_eq!((windows.len(), &start.payload[..], start.locator), (1, "hit_start:glove:head", Some(FIST)));
    assert!((start.time - 0.225).abs() < 1e-6 && (0.275..0.28).contains(&end.time), "{windows:?}");
    // Through the head and back through it.
    assert_eq!(hit_windows(&rig(), &punch, &zones, |_| true, &opponent(DVec3::Z * 0.5)).len(), 2);
    assert_eq!(hit_windows(&rig(), &punch, &zones, |_| true, &opponent(DVec3::Z * 1.2)), []);
}
