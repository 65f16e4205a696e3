//! Finds the head, the spine and the clavicles of a body whose limbs are known.
//!
//! Places are told by their *level*: 0 at the hip joints and 1 at the shoulders. The hierarchy is only evidence, since
//! Minecraft's models and Rigify's deforming bones often hang limbs on the root.

use glam::DVec3;

use super::limb::evidence;
use crate::retarget::figure::Figure;
use crate::retarget::humanoid::{ARMS, Humanoid, LEGS};
use crate::retarget::labels::Anatomy;
use crate::retarget::surface::bounds;

struct Trunk<'a> {
    figure: &'a Figure<'a>,
    /// The first nodes of the limbs.
    arms: [usize; 2],
    legs: [usize; 2],
    hips: DVec3,
    /// From the hips to the shoulders.
    axis: DVec3,
    /// From the right shoulder to the left.
    across: DVec3,
    leg_length: f64,
}

/// `joints` are those of the body's skeleton.
pub(super) fn add_trunk(figure: &Figure, joints: &[usize], body: &mut Humanoid) {
    let uppers: Vec<usize> = body.limbs.iter().flatten().map(|limb| limb.upper).collect();
    let outside_limbs = |&node: &usize| !uppers.iter().any(|&upper| figure.is_under(node, upper));
    let joints: Vec<usize> = joints.iter().copied().filter(outside_limbs).collect();
    let root = figure.common_ancestor(&uppers);
    let [Some(left_arm), Some(right_arm), Some(left_leg), Some(right_leg)] = body.limbs.clone() else {
        let named = |anatomy| joints.iter().copied().filter(move |&node| figure.labels[node].anatomy == anatomy);
        body.head = named(Anatomy::Head).find(|&node| evidence(figure, node) >= 0.0);
        body.spine.extend(named(Anatomy::Trunk).rfind(|&node| evidence(figure, node) >= 0.0));
        body.base = root.filter(|root| uppers.len() > 1 && !body.spine.contains(root));
        return;
    };
    let [arms, legs] = [[left_arm.upper, right_arm.upper], [left_leg.upper, right_leg.upper]];
    let [shoulders, hips] = [arms, legs].map(|[a, b]| figure.position(a).midpoint(figure.position(b)));
    let trunk = Trunk {
        figure,
        arms,
        legs,
        hips,
        axis: shoulders - hips,
        across: figure.position(arms[0]) - figure.position(arms[1]),
        leg_length: left_leg.tip.distance(figure.position(left_leg.upper)),
    };
    body.head = trunk.head(&joints);
    let Some(chest) = trunk.chest(&joints, body.head) else {
        body.base = root;
        return;
    };
    body.spine = trunk.spine(chest);
    body.base = figure.common_ancestor(&[&uppers[..], &body.spine].concat()).filter(|root| !body.spine.contains(root));
    if let Some(head) = body.head.filter(|&head| figure.is_under(head, chest)) {
        body.neck = figure.path(Some(chest), head);
        let is_high = |node: usize| figure.surface_centre(node).is_none_or(|centre| trunk.level(centre) > 0.9);
        body.neck.retain(|&node| node != head && figure.is_joint[node] && is_high(node));
    }
    for (index, limb) in body.limbs.iter_mut().enumerate().filter(|(index, _)| !LEGS.contains(index)) {
        let Some(limb) = limb else { continue };
        let other = arms[usize::from(index == ARMS[0])];
        let own = figure.rig.lineage(limb.upper).skip(1).take_while(|&node| !figure.is_under(other, node));
        let is_apart =
            |node| figure.position(node).distance(figure.position(limb.upper)) > 0.02 * trunk.across.length();
        limb.clavicle = own.filter(|&node| figure.is_joint[node]).find(|&node| is_apart(node));
    }
}

impl Trunk<'_> {
    fn level(&self, point: DVec3) -> f64 {
        (point - self.hips).dot(self.axis) / self.axis.length_squared()
    }

    /// How far a node lies to one side, in shoulder widths.
    fn aside(&self, node: usize) -> f64 {
        let offset = (self.figure.position(node) - self.hips).reject_from(self.axis);
        offset.dot(self.across).abs() / self.across.length_squared()
    }

    fn is_on_trunk(&self, node: usize) -> bool {
        let offset = self.figure.position(node) - self.hips;
        let level = self.level(self.figure.position(node));
        let is_close = offset.reject_from(self.axis).length() < 0.6 * self.axis.length().max(self.leg_length);
        let is_above_knees = level * self.axis.length() > -0.45 * self.leg_length;
        self.figure.is_joint[node] && self.aside(node) < 0.3 && is_close && is_above_knees && level < 1.6
    }

    fn head(&self, joints: &[usize]) -> Option<usize> {
        let figure = self.figure;
        let fits = |&node: &usize| {
            let carries_limb = self.arms.iter().chain(&self.legs).any(|&limb| figure.is_under(limb, node));
            let is_high = self.level(figure.position(node)) > 0.85
                && figure.surface_centre(node).is_none_or(|centre| self.level(centre) > 1.0);
            is_high && !carries_limb && self.aside(node) < 0.3 && evidence(figure, node) >= 0.0
        };
        let candidates: Vec<usize> = joints.iter().copied().filter(fits).collect();
        let is_named = |&&node: &&usize| figure.labels[node].anatomy == Anatomy::Head;
        if let Some(&named) = candidates.iter().find(is_named) {
            return Some(named);
        }
        let height = |node: usize| {
            let points = figure.surface[node].iter().copied().chain([figure.position(node)]);
            // The bones of a face may be higher, but hang on a control or on nothing.
            let holder = figure.rig.lineage(node).find(|link| !candidates.contains(link));
            let is_on_spine = holder.is_some_and(|holder| self.is_on_trunk(holder) && evidence(figure, holder) >= 0.0);
            points.map(|point| self.level(point)).fold(f64::MIN, f64::max) - self.aside(node) + f64::from(is_on_spine)
        };
        let crown = candidates.iter().copied().max_by(|&a, &b| height(a).total_cmp(&height(b)))?;
        let mut path = figure.path(None, crown);
        path.retain(|node| candidates.contains(node));

        let volume = |node: usize| {
            bounds(figure.surface[node].iter().copied()).map_or(0.0, |[low, high]| (high - low).element_product())
        };
        let largest = path.iter().map(|&node| volume(node)).fold(0.0, f64::max);
        let branches =
            |&node: &usize| figure.children[node].iter().filter(|&&child| figure.is_joint[child]).count() > 1;
        let nodes = path.iter().copied();
        let found = nodes.clone().find(|&node| largest > 0.0 && volume(node) >= 0.5 * largest);
        let found = found
            .or(nodes.clone().find(branches))
            .or(nodes.clone().rfind(|&node| figure.moves[node] || figure.is_drawn[node]));
        // The last of three marks the top of the head.
        found.or(Some(path[if path.len() > 2 { path.len() - 2 } else { path.len() - 1 }]))
    }

    fn chest(&self, joints: &[usize], head: Option<usize>) -> Option<usize> {
        let figure = self.figure;
        let above_arms = figure.common_ancestor(&self.arms).into_iter().flat_map(|node| figure.rig.lineage(node));
        let holder = above_arms.into_iter().find(|&node| figure.is_joint[node]).filter(|&node| self.is_on_trunk(node));
        let score = |node: usize| {
            let holds_arms = Some(node) == holder;
            let holds_all = holds_arms && self.legs.iter().all(|&leg| figure.is_under(leg, node));
            let holds_head = head.is_some_and(|head| figure.is_under(head, node));
            let level = self.level(figure.surface_centre(node).unwrap_or(figure.position(node)));
            let name = match figure.labels[node].anatomy {
                Anatomy::Trunk => 0.6,
                Anatomy::Unknown => 0.0,
                _ => -0.5,
            };
            2.0 * f64::from(holds_arms && !holds_all && (holds_head || head.is_none()))
                + 0.4 * f64::from(holds_arms)
                + 0.4 * f64::from(holds_head)
                + 2.0 * evidence(figure, node).min(0.5)
                + name
                - (level - 0.75).abs()
        };
        let fits = |&node: &usize| self.is_on_trunk(node) && head.is_none_or(|head| !figure.is_under(node, head));
        joints.iter().copied().filter(fits).max_by(|&a, &b| score(a).total_cmp(&score(b)))
    }

    fn spine(&self, chest: usize) -> Vec<usize> {
        let figure = self.figure;
        let root = figure.common_ancestor(&[self.legs[0], self.legs[1], chest]);
        let mut spine: Vec<usize> = figure.common_ancestor(&self.legs).into_iter().collect();
        spine.extend(figure.path(root, chest));
        spine.retain(|&node| self.is_on_trunk(node));
        spine.dedup();
        // Minecraft's `body` turns about the neck, and is all of the trunk.
        let levels: Vec<f64> = spine.iter().map(|&node| self.level(figure.position(node))).collect();
        match levels[..] {
            [.., before, last] if last < 0.95 || last - before < 0.8 => spine,
            _ => vec![chest],
        }
    }
}
