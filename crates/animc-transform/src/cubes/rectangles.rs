//! Pairs right triangles into rectangles.

use std::collections::HashMap;

use glam::DVec3;

use super::disjoint_sets::DisjointSets;
use super::frames::Bounds;
use super::triangles::Triangle;

/// Positions closer than this share of their size are one: a few steps of an `f32`.
const WELD: f64 = 2e-6;
/// How far off a corner may be, as a share of the mesh's size: enough for positions quantised to 14 bits.
const SLACK: f64 = 2.5e-4;
/// The same as a share of the edge that leads to it, so that not every tiny triangle passes.
const SKEW: f64 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    /// Counter-clockwise from outside.
    pub corners: [DVec3; 4],
    /// The welded point at each corner.
    pub points: [u32; 4],
    pub triangles: [usize; 2],
}

impl Rectangle {
    pub fn normal(&self) -> DVec3 {
        (self.corners[2] - self.corners[0]).cross(self.corners[3] - self.corners[1]).normalize_or_zero()
    }
}

/// Triangles with their corners welded, and the rectangles among them.
pub(super) struct Surface {
    /// For each triangle; `None` where it has no area.
    pub points: Vec<Option<[u32; 3]>>,
    pub rectangles: Vec<Rectangle>,
    slack: f64,
}

impl Surface {
    pub fn new(triangles: &[Triangle]) -> Self {
        let surface = Self::welded(triangles);
        Self { rectangles: surface.pair(triangles), ..surface }
    }

    /// Without its rectangles.
    pub fn welded(triangles: &[Triangle]) -> Self {
        let bounds = Bounds::of(triangles.iter().flat_map(|triangle| triangle.corners));
        let welded = weld(triangles, WELD * bounds.min.abs().max(bounds.max.abs()).max_element());
        let points = welded.as_chunks().0.iter().map(|&[a, b, c]| (a != b && b != c && c != a).then_some([a, b, c]));
        Self { points: points.collect(), rectangles: Vec::new(), slack: SLACK * bounds.size().length() }
    }

    /// Whether `off` is a small enough miss at the end of an edge of that length.
    pub fn is_close(&self, off: f64, edge: f64) -> bool {
        off.abs() <= self.slack.min(SKEW * edge)
    }

    fn pair(&self, triangles: &[Triangle]) -> Vec<Rectangle> {
        let mut rectangles = Vec::new();
        // Right triangles that lack their other half, with their right angle, by the ends of their longest edge.
        let mut waiting: HashMap<[u32; 2], Vec<(usize, usize)>> = HashMap::new();
        for (index, (triangle, points)) in triangles.iter().zip(&self.points).enumerate() {
            let Some(points) = points else { continue };
            let edges =
                |corner: usize| [1, 2].map(|step| triangle.corners[(corner + step) % 3] - triangle.corners[corner]);
            let cosine = |corner: usize| {
                let [a, b] = edges(corner);
                a.dot(b).abs() / (a.length_squared() * b.length_squared()).sqrt()
            };
            let cosines = [0, 1, 2].map(cosine);
            let right = (0..3).min_by(|&a, &b| cosines[a].total_cmp(&cosines[b])).unwrap_or(0);
            let [to_next, to_last] = edges(right);
            let shorter = to_next.length().min(to_last.length());
            if !self.is_close(cosines[right] * shorter, shorter) {
                continue;
            }
            let (next, last) = ((right + 1) % 3, (right + 2) % 3);
            let fourth = triangle.corners[right] + to_next + to_last;
            let fits = |&(other, corner): &(usize, usize)| {
                self.is_close(triangles[other].corners[corner].distance(fourth), shorter)
            };
            // Halves are neighbours in the source, so the search need not go far back.
            let half = waiting.get_mut(&[points[last], points[next]]).and_then(|halves| {
                let back = halves.iter().rev().take(16).position(fits)?;
                Some(halves.remove(halves.len() - 1 - back))
            });
            match half.and_then(|(other, corner)| Some((other, corner, self.points[other]?))) {
                Some((other, corner, its_points)) => rectangles.push(Rectangle {
                    corners: [
                        triangle.corners[right],
                        triangle.corners[next],
                        triangles[other].corners[corner],
                        triangle.corners[last],
                    ],
                    points: [points[right], points[next], its_points[corner], points[last]],
                    triangles: [other, index],
                }),
                None => waiting.entry([points[next], points[last]]).or_default().push((index, right)),
            }
        }
        rectangles
    }

    /// For each triangle that is `included`, a number below three times their count that it shares with all it touches.
    pub fn islands(&self, included: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut sets = DisjointSets::new(self.points.len() * 3);
        let members = || self.points.iter().enumerate().map(|(index, points)| points.filter(|_| included(index)));
        for [a, b, c] in members().flatten() {
            sets.join(a, b);
            sets.join(a, c);
        }
        members().map(|points| Some(sets.root(points?[0]) as usize)).collect()
    }
}

/// A number for each corner, the same for those that lie together.
fn weld(triangles: &[Triangle], distance: f64) -> Vec<u32> {
    let corner = |index: u32| triangles[index as usize / 3].corners[index as usize % 3];
    let mut points = vec![0_u32; triangles.len() * 3];
    // Each axis in turn splits the groups so far wherever it finds a gap.
    for axis in 0..3 {
        let mut order: Vec<(u32, f64, u32)> =
            (0..).zip(&points).map(|(index, &group)| (group, corner(index)[axis], index)).collect();
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for (group, members) in (0..).zip(order.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= distance)) {
            members.iter().for_each(|&(.., index)| points[index as usize] = group);
        }
    }
    points
}
