//! Splits facets into near-flat clusters: hierarchical face clustering (Garland, Willmott and Heckbert 2001) under the
//! L2,1 metric of variational shape approximation (Cohen-Steiner, Alliez and Desbrun 2004).
//!
//! A cluster's error is the weighted area of its facets times the square of their normals' distance from its own, which
//! is what moves a curved outline. A term for their distance from its plane keeps steps apart. Lengths are shares of the
//! model's size.
//!
//! 1. Link facets that share an edge, and separate shapes that lie near each other, within each group.
//! 2. Merge the linked pair that adds the least error, until the budget is met and no merge is free. One queue serves
//!    the whole model, so the budget goes where it removes the most error.
//! 3. Move facets on borders to the neighbouring cluster that fits them better (Lloyd's relaxation).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Add;

use glam::{DMat3, DVec3};

use crate::cubes::binding::Facet;
use crate::cubes::disjoint_sets::DisjointSets;
use crate::cubes::frames::Bounds;

/// A facet this far from the plane costs as much as one that is turned by a radian.
const STEP: f64 = 0.008;
/// What the empty texture between two distant shapes costs, against the same area turned by a radian.
const EMPTY_AREA: f64 = 0.01;
/// Among free merges, the compact ones come first.
const SPREAD: f64 = 1e-4;
/// A merge that adds less error than this cannot be seen.
const FREE: f64 = 2e-8;
const RELAXATIONS: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub point: DVec3,
    pub normal: DVec3,
}

/// Integrals over weighted area.
#[derive(Clone, Copy)]
struct Moments {
    area: f64,
    normal: DVec3,
    position: DVec3,
    /// Of the outer product of the position with itself.
    second: DMat3,
}

impl Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            area: self.area + other.area,
            normal: self.normal + other.normal,
            position: self.position + other.position,
            second: self.second + other.second,
        }
    }
}

impl Moments {
    const ZERO: Self = Self { area: 0.0, normal: DVec3::ZERO, position: DVec3::ZERO, second: DMat3::ZERO };

    fn of(corners: [DVec3; 3], weight: f64) -> Self {
        let outer = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]) * (weight / 2.0);
        let area = normal.length().max(1e-18);
        let sum: DVec3 = corners.iter().sum();
        let second = (outer(sum) + corners.into_iter().map(outer).sum::<DMat3>()) * (area / 12.0);
        Self { area, normal, position: sum * (area / 3.0), second }
    }

    fn plane(&self) -> Plane {
        Plane { point: self.position / self.area, normal: self.normal.normalize_or(DVec3::Y) }
    }

    fn error(&self, plane: &Plane) -> f64 {
        let (normal, offset) = (plane.normal, plane.normal.dot(plane.point));
        let distances =
            normal.dot(self.second * normal) - offset * (2.0 * normal.dot(self.position) - offset * self.area);
        2.0 * (self.area - self.normal.dot(normal)) + distances / (STEP * STEP)
    }

    /// The root mean square distance from the centroid.
    fn radius(&self) -> f64 {
        let squares = self.second.x_axis.x + self.second.y_axis.y + self.second.z_axis.z;
        (squares / self.area - (self.position / self.area).length_squared()).max(0.0).sqrt()
    }
}

struct Cluster {
    moments: Moments,
    error: f64,
    radius: f64,
    /// How many merges had been made when it last changed.
    changed: u32,
}

impl Cluster {
    fn new(moments: Moments, changed: u32) -> Self {
        Self { moments, error: moments.error(&moments.plane()), radius: moments.radius(), changed }
    }

    /// The error that a merge adds, and a little more for one that is not compact.
    fn merge_cost(&self, other: &Self) -> [f64; 2] {
        let both = self.moments + other.moments;
        let distance =
            (self.moments.position / self.moments.area).distance(other.moments.position / other.moments.area);
        let gap = (distance - 2.5 * (self.radius + other.radius)).max(0.0);
        let added = (both.error(&both.plane()) - self.error - other.error).max(0.0) + EMPTY_AREA * gap * gap;
        [added, added + SPREAD * both.area * distance * distance]
    }
}

/// The cluster of each facet, and the plane of each cluster. Facets of different `groups` never share one, so there may
/// be more than `budget`. `size` is the model's.
pub(super) fn find(
    facets: &[Facet],
    weights: &[f64],
    groups: &[usize],
    size: f64,
    budget: usize,
) -> (Vec<usize>, Vec<Plane>) {
    let bounds = Bounds::of(facets.iter().map(Facet::centroid));
    let moments = |index: usize| Moments::of(facets[index].corners.map(|at| (at - bounds.min) / size), weights[index]);
    let touching = |index: usize| {
        let neighbours = facets[index].neighbours.into_iter().map(|other| other as usize);
        neighbours.filter(move |&other| groups.get(other) == Some(&groups[index]))
    };
    let clusters: Vec<Cluster> = (0..facets.len()).map(|index| Cluster::new(moments(index), 0)).collect();
    let pairs = (0..facets.len()).flat_map(|a| touching(a).map(move |b| (a as u32, b as u32)));
    let mut links: Vec<(u32, u32)> = pairs.filter(|(a, b)| a < b).collect();
    link_separate_shapes(&clusters, groups, &mut links);
    let (mut labels, count) = merge(clusters, links, budget);

    let planes_of = |labels: &[usize]| {
        let mut sums = vec![Moments::ZERO; count];
        labels.iter().enumerate().for_each(|(index, &label)| sums[label] = sums[label] + moments(index));
        Vec::from_iter(sums.iter().map(Moments::plane))
    };
    let mut planes = planes_of(&labels);
    for _ in 0..RELAXATIONS {
        for index in 0..facets.len() {
            for other in touching(index) {
                let (own, next) = (labels[index], labels[other]);
                if own != next && moments(index).error(&planes[next]) < 0.9 * moments(index).error(&planes[own]) {
                    labels[index] = next;
                }
            }
        }
        planes = planes_of(&labels);
    }
    planes.iter_mut().for_each(|plane| plane.point = plane.point * size + bounds.min);
    (labels, planes)
}

/// Links facets of separate shapes that follow each other along a Morton curve, so that each group is connected.
fn link_separate_shapes(clusters: &[Cluster], groups: &[usize], links: &mut Vec<(u32, u32)>) {
    let mut shapes = DisjointSets::new(clusters.len());
    links.iter().for_each(|&(a, b)| shapes.join(a, b));
    let morton = |cluster: &Cluster| {
        let cell = (cluster.moments.position / cluster.moments.area * 1023.0).as_uvec3();
        (0..10_u32).fold(0, |code, bit| code | (cell >> bit & 1).dot(glam::UVec3::new(1, 2, 4)) << (3 * bit))
    };
    let mut order: Vec<(usize, u32, u32)> =
        (0_u32..).zip(clusters.iter()).map(|(at, it)| (groups[at as usize], morton(it), at)).collect();
    order.sort_unstable();
    for (&(group, _, a), &(next_group, _, b)) in order.iter().zip(order.iter().skip(1)) {
        if group == next_group && shapes.root(a) != shapes.root(b) {
            links.push((a, b));
        }
    }
}

/// Gives each facet's cluster, and their count. A link whose clusters have changed is priced again when its turn comes.
fn merge(mut clusters: Vec<Cluster>, links: Vec<(u32, u32)>, budget: usize) -> (Vec<usize>, usize) {
    // The bits of a float that is not negative sort as it does. The last is the count of merges when it was priced.
    let entry = |clusters: &[Cluster], a: u32, b: u32, merges: u32| {
        Reverse(((clusters[a as usize].merge_cost(&clusters[b as usize])[1] as f32).to_bits(), a, b, merges))
    };
    let mut queue: BinaryHeap<_> = links.into_iter().map(|(a, b)| entry(&clusters, a, b, 0)).collect();
    let mut sets = DisjointSets::new(clusters.len());
    let mut merges = 0;
    while let Some(Reverse((_, first, second, priced))) = queue.pop() {
        let (a, b) = (sets.root(first), sets.root(second));
        if a == b {
            continue;
        }
        let (own, other) = (&clusters[a as usize], &clusters[b as usize]);
        if own.changed.max(other.changed) > priced {
            queue.push(entry(&clusters, a, b, merges));
            continue;
        }
        if clusters.len() - merges as usize <= budget && own.merge_cost(other)[0] > FREE {
            continue;
        }
        merges += 1;
        sets.join(a, b);
        clusters[a.min(b) as usize] = Cluster::new(own.moments + other.moments, merges);
    }
    let mut numbers = vec![usize::MAX; clusters.len()];
    let mut count = 0;
    let mut label = |index: u32| {
        let number = &mut numbers[sets.root(index) as usize];
        if *number == usize::MAX {
            *number = count;
            count += 1;
        }
        *number
    };
    ((0..clusters.len() as u32).map(&mut label).collect(), count)
}
