//! From world matrices to each node's matrix in its parent's space.
//!
//! That is a division, except under a flattened parent. There the world matrix no longer tells, so the node keeps what
//! it was doing on the nearest frame that does.

use std::sync::atomic::{AtomicUsize, Ordering};

use animc_core::Result;
use animc_core::limits::MAX_KEYS;
use animc_core::measure::axis_lengths;
use glam::{DAffine3, DMat3, DVec3};

use super::document::Document;
use super::world::{Path, WorldNode};
use super::{fault, in_track, over_limit};

/// Thinner than this share of its largest size, a matrix counts as flat.
const FLAT: f64 = 1e-4;
/// What a few products of 32-bit floats leave in a position: a length, and a share of its distance from the origin.
const POSITION_NOISE: (f64, f64) = (3e-6, 4e-7);
/// The same for the axes of a matrix, as a share of their length.
pub const AXIS_NOISE: f64 = 6e-6;

/// A node's matrix in its parent's space, at one moment.
#[derive(Clone, Copy)]
pub struct Local {
    pub matrix: DAffine3,
    /// The parent's axes, by which an error here shows in the world.
    pub parent: DMat3,
    /// The distance in the world below which two positions are the same.
    pub noise: f64,
}

/// One node at rest and in each clip that moves it.
pub struct Locals<'a> {
    /// The dump's, unless the node leaves a flattened parent behind.
    pub parent: Option<usize>,
    /// The longest that an axis of the node gets in the world.
    pub size: f64,
    pub rest: Local,
    /// The clip, the frames, and a matrix for each.
    pub clips: Vec<(usize, &'a [f64], Vec<Local>)>,
}

#[derive(Clone, Copy, Default)]
struct Rest {
    world: DAffine3,
    local: DAffine3,
    size: f64,
    /// The nearest node, from this one up, at and above which nothing is ever flat.
    solid: Option<usize>,
}

/// Where a node is during a clip: at a fixed offset from the nearest path at or above it, or else at rest.
struct Motion<'a> {
    path: Option<(usize, &'a Path<'a>)>,
    offset: DAffine3,
}

pub struct Solver<'a> {
    document: &'a Document<'a>,
    nodes: &'a [WorldNode<'a>],
    rests: Vec<Rest>,
    samples: AtomicUsize,
}

fn is_flat(matrix: &DMat3, size: f64) -> bool {
    let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    let widest_face = [x.cross(y), y.cross(z), z.cross(x)].map(DVec3::length_squared).into_iter().fold(0.0, f64::max);
    matrix.determinant().abs() <= FLAT * size * widest_face.sqrt().max(FLAT * size * size) + 1e-60
}

/// Of the matrices that `parent` takes to `world`, the one nearest to `guess`, by damped least squares.
fn nearest_solution(parent: &DAffine3, world: &DAffine3, guess: DAffine3, size: f64) -> DAffine3 {
    let (axes, damping) = (parent.matrix3, (size * FLAT / 10.0).powi(2).max(1e-60));
    let inverse = axes.transpose() * (axes * axes.transpose() + DMat3::IDENTITY * damping).inverse();
    let reached = *parent * guess;
    DAffine3 {
        matrix3: guess.matrix3 + inverse * (world.matrix3 - reached.matrix3),
        translation: guess.translation + inverse * (world.translation - reached.translation),
    }
}

/// The length of the longest axis.
pub fn longest(matrix: &DMat3) -> f64 {
    axis_lengths(&DAffine3::from_mat3(*matrix)).max_element()
}

impl<'a> Solver<'a> {
    pub fn new(document: &'a Document, nodes: &'a [WorldNode], order: &[usize]) -> Result<Self> {
        let mut solver = Self { document, nodes, rests: vec![Rest::default(); nodes.len()], samples: 0.into() };
        for &index in order {
            let (node, above) = (&nodes[index], solver.rest(nodes[index].parent));
            let mut samples = node.paths.values().flat_map(|path| &path.matrices);
            let world = node.rest.or(samples.clone().next().copied()).unwrap_or(above.world);
            let size = samples.clone().chain([&world]).map(|matrix| longest(&matrix.matrix3)).fold(0.0, f64::max);
            let ever_flat = is_flat(&world.matrix3, size) || samples.any(|matrix| is_flat(&matrix.matrix3, size));
            let solid = if ever_flat || above.solid != node.parent { above.solid } else { Some(index) };
            let local = if is_flat(&above.world.matrix3, above.size) {
                nearest_solution(&above.world, &world, solver.first_known_local(index)?.unwrap_or_default(), above.size)
            } else {
                above.world.inverse() * world
            };
            // A node that rests flat, with no track of its own, is as large as its parent makes it.
            let size = if size > 0.0 { size } else { above.size * longest(&local.matrix3) };
            solver.rests[index] = Rest { world, local, size, solid };
        }
        Ok(solver)
    }

    pub fn rest_world(&self, node: usize) -> DAffine3 {
        self.rests[node].world
    }

    pub fn locals(&self, node: usize) -> Result<Locals<'a>> {
        let parent = self.nodes[node].parent;
        let (locals, fits) = self.locals_under(node, parent)?;
        if fits { Ok(locals) } else { Ok(self.locals_under(node, self.rest(parent).solid)?.0) }
    }

    fn rest(&self, node: Option<usize>) -> Rest {
        node.map_or(Rest { size: 1.0, ..Rest::default() }, |node| self.rests[node])
    }

    fn first_known_local(&self, node: usize) -> Result<Option<DAffine3>> {
        let parent = self.nodes[node].parent;
        for (&clip, path) in &self.nodes[node].paths {
            let parents = self.sample(parent, clip, (node, path))?;
            if let Some(key) = parents.iter().position(|above| !is_flat(&above.matrix3, self.rest(parent).size)) {
                return Ok(Some(parents[key].inverse() * path.matrices[key]));
            }
        }
        Ok(None)
    }

    fn motion(&self, node: Option<usize>, clip: usize) -> Motion<'a> {
        let mut offset = DAffine3::IDENTITY;
        for link in std::iter::successors(node, |&link| self.nodes[link].parent) {
            if let Some(path) = self.nodes[link].paths.get(&clip) {
                return Motion { path: Some((link, path)), offset };
            }
            offset = self.rests[link].local * offset;
        }
        Motion { path: None, offset: self.rest(node).world }
    }

    /// The world matrix of `node` at each sample of the path of a node at or below it.
    fn sample(&self, node: Option<usize>, clip: usize, (below, wanted): (usize, &Path)) -> Result<Vec<DAffine3>> {
        let Motion { path, offset } = self.motion(node, clip);
        let Some((owner, path)) = path else { return Ok(vec![offset; wanted.frames.len()]) };
        if path.frames == wanted.frames {
            return Ok(path.matrices.iter().map(|&matrix| matrix * offset).collect());
        }
        let find = |(key, &frame): (usize, &f64)| {
            let first = path.frames.partition_point(|&other| other < frame);
            let arrives = wanted.frames.get(key + 1) == Some(&frame);
            let found = match path.frames[first..] {
                _ if path.frames.len() == 1 => 0,
                [_, second, ..] if second == frame && !arrives => first + 1,
                [only, ..] if only == frame => first,
                _ => {
                    let names = &self.document.nodes;
                    let message = format!("its ancestor {:?} has no sample at frame {frame}", names[owner].name);
                    let help = format!("sample it on every frame on which {:?} is sampled", names[below].name);
                    let error = fault("key-order", message).with_cure(help);
                    return Err(in_track(error, self.document, clip, wanted.track, "world"));
                }
            };
            Ok(path.matrices[found] * offset)
        };
        wanted.frames.iter().enumerate().map(find).collect()
    }

    /// Also tells whether `parent` can carry the node to all its world matrices.
    fn locals_under(&self, node: usize, parent: Option<usize>) -> Result<(Locals<'a>, bool)> {
        let (own, above) = (self.rests[node], self.rest(parent));
        let mut fits = true;
        let mut solve = |parent: &DAffine3, world: &DAffine3, guess: DAffine3| {
            let far = world.translation.length().max(own.world.translation.length());
            let noise = POSITION_NOISE.0 * above.size.min(1.0) + POSITION_NOISE.1 * far;
            let reaches = |local: DAffine3, slack: f64| {
                let reached = *parent * local;
                reached.translation.distance(world.translation) <= noise * slack
                    && longest(&(reached.matrix3 - world.matrix3)) <= AXIS_NOISE * own.size * slack
            };
            let matrix = if !is_flat(&parent.matrix3, above.size) {
                parent.inverse() * *world
            } else if reaches(guess, 1.0) {
                guess
            } else {
                let nearest = nearest_solution(parent, world, guess, above.size);
                fits &= reaches(nearest, 10.0);
                nearest
            };
            Local { matrix, parent: parent.matrix3, noise }
        };
        let rest = solve(&above.world, &own.world, own.local);
        let moving: Vec<usize> = if parent == self.nodes[node].parent {
            self.nodes[node].paths.keys().copied().collect()
        } else {
            (0..self.document.clips.len()).collect()
        };
        let mut clips = Vec::new();
        for clip in moving {
            let Some((owner, path)) = self.motion(Some(node), clip).path else { continue };
            let so_far = self.samples.fetch_add(path.frames.len(), Ordering::Relaxed) + path.frames.len();
            over_limit(so_far, MAX_KEYS, "samples")?;
            let (parents, worlds) =
                (self.sample(parent, clip, (owner, path))?, self.sample(Some(node), clip, (owner, path))?);
            let known = parents.iter().position(|matrix| !is_flat(&matrix.matrix3, above.size));
            let mut guess = known.map_or(rest.matrix, |key| parents[key].inverse() * worlds[key]);
            let locals = parents.iter().zip(&worlds).map(|(parent, world)| {
                let local = solve(parent, world, guess);
                guess = local.matrix;
                local
            });
            clips.push((clip, &path.frames[..], locals.collect()));
        }
        Ok((Locals { parent, size: own.size, rest, clips }, fits))
    }
}
