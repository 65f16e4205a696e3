//! Pairs the bones that names leave over, by a top-down alignment of the two trees (dynamic programming).
//!
//! Two nodes are alike if they lie at the same place in their bodies, each measured in its own bounding box. The worth
//! of two subtrees is the best of: matching their roots and then their children, or skipping the root of either.

use glam::DVec3;

use super::figure::Figure;
use super::surface::bounds;

/// Nodes farther apart than this share of the body are not alike.
const FARTHEST: f64 = 0.35;
/// The largest table that is filled.
const MAX_CELLS: usize = 250_000;

struct Tree {
    /// The first is a root above all others, and stands for no node.
    nodes: Vec<usize>,
    children: Vec<Vec<usize>>,
    /// X is from -0.5 to 0.5, and the others from 0 to 1.
    places: Vec<DVec3>,
}

impl Tree {
    fn of(figure: &Figure) -> Self {
        let mut tree = Self { nodes: vec![usize::MAX], children: vec![Vec::new()], places: vec![DVec3::ZERO] };
        let mut indices = vec![0; figure.len()];
        for node in 0..figure.len() {
            indices[node] = figure.parent(node).map_or(0, |parent| indices[parent]);
            if figure.is_joint[node] && figure.deforms[node] && !figure.labels[node].is_control {
                tree.children[indices[node]].push(tree.nodes.len());
                indices[node] = tree.nodes.len();
                tree.nodes.push(node);
                tree.children.push(Vec::new());
                tree.places.push(figure.position(node));
            }
        }
        let [low, high] = bounds(tree.places[1..].iter().copied()).unwrap_or_default();
        let size = (high - low).max(DVec3::splat(0.25 * (high - low).max_element().max(1e-9)));
        for place in &mut tree.places {
            *place = (*place - low.with_x(low.x.midpoint(high.x))) / size;
        }
        tree
    }
}

/// The worth of two subtrees, and the pairs of subtrees that make it up.
#[derive(Clone, Default)]
struct Cell {
    worth: f64,
    matches_roots: bool,
    parts: Vec<[usize; 2]>,
}

/// Adds to `nodes`, which has the source's node for each of the target's.
pub(super) fn pair_by_hierarchy(source: &Figure, target: &Figure, nodes: &mut [Option<usize>]) {
    let (from, to) = (Tree::of(source), Tree::of(target));
    let width = to.nodes.len();
    if from.nodes.len() * width > MAX_CELLS {
        return;
    }
    let mut is_taken = vec![false; source.len()];
    nodes.iter().flatten().for_each(|&node| is_taken[node] = true);
    let likeness = |a: usize, b: usize| {
        let side = |place: DVec3| i8::from(place.x > 0.06) - i8::from(place.x < -0.06);
        match nodes[to.nodes[b]] {
            Some(node) => 2.0 * f64::from(node == from.nodes[a]),
            None if is_taken[from.nodes[a]] || side(from.places[a]) != side(to.places[b]) => 0.0,
            None => (1.0 - ((from.places[a] - to.places[b]) * DVec3::new(0.4, 1.0, 1.0)).length() / FARTHEST).max(0.0),
        }
    };
    let mut table = vec![Cell::default(); from.nodes.len() * width];
    for a in (0..from.nodes.len()).rev() {
        for b in (0..width).rev() {
            let worth = |[a, b]: [usize; 2]| table[a * width + b].worth;
            let mut options: Vec<[usize; 2]> =
                from.children[a].iter().flat_map(|&x| to.children[b].iter().map(move |&y| [x, y])).collect();
            options.sort_by(|&x, &y| worth(y).total_cmp(&worth(x)));
            let own = if a == 0 || b == 0 { 0.0 } else { likeness(a, b) };
            let mut best = Cell { worth: own, matches_roots: own > 0.0, parts: Vec::new() };
            for option in options {
                if worth(option) > 0.0 && best.parts.iter().all(|part| part[0] != option[0] && part[1] != option[1]) {
                    best.worth += worth(option);
                    best.parts.push(option);
                }
            }
            for skip in from.children[a].iter().map(|&x| [x, b]).chain(to.children[b].iter().map(|&y| [a, y])) {
                if worth(skip) > best.worth {
                    best = Cell { worth: worth(skip), matches_roots: false, parts: vec![skip] };
                }
            }
            table[a * width + b] = best;
        }
    }

    let mut found = nodes.to_vec();
    let mut open = vec![[0, 0]];
    while let Some([a, b]) = open.pop() {
        let cell = &table[a * width + b];
        if cell.matches_roots {
            found[to.nodes[b]] = Some(from.nodes[a]);
        }
        open.extend(&cell.parts);
    }
    // One last bone that lies near another is chance, not a match.
    let is_new = |node: usize| found[node].is_some() && nodes[node].is_none();
    let mut is_backed = vec![false; target.len()];
    for node in (0..target.len()).filter(|&node| found[node].is_some()) {
        if let Some(above) = target.rig.lineage(node).skip(1).find(|&above| found[above].is_some()) {
            is_backed[above] = true;
            is_backed[node] |= is_new(above);
        }
    }
    for node in (0..target.len()).filter(|&node| is_backed[node]) {
        nodes[node] = found[node];
    }
}
