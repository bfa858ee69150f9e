//! Whether a mesh encloses anything. Vertices at the same coordinates count as one.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::TriangleMesh;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Topology {
    /// Connected pieces.
    pub shells: usize,
    /// Polygon edges that one face uses.
    pub boundary_edges: usize,
    /// Those that more than two use.
    pub nonmanifold_edges: usize,
    /// There are none of either.
    pub watertight: bool,
    /// Each edge is walked as often one way as the other.
    pub oriented: bool,
    /// Only if oriented. Where shells overlap it counts twice.
    pub volume: Option<f64>,
}

impl Topology {
    pub fn flaws(&self) -> String {
        format!("{} edges have one face, and {} more than two", self.boundary_edges, self.nonmanifold_edges)
    }
}

impl TriangleMesh {
    pub fn topology(&self) -> Topology {
        self.shells().0
    }

    /// For each vertex, the first at the same coordinates.
    pub(crate) fn welded(&self) -> Vec<u32> {
        let mut firsts = FxHashMap::with_capacity_and_hasher(self.positions.len(), Default::default());
        // Adding zero turns -0 into 0.
        let key = |position: &Vec3| (position + Vec3::ZERO).to_array().map(f32::to_bits);
        (0..).zip(&self.positions).map(|(vertex, at)| *firsts.entry(key(at)).or_insert(vertex)).collect()
    }

    /// Also the triangles of each shell.
    pub(crate) fn shells(&self) -> (Topology, Vec<Vec<usize>>) {
        let welded = self.welded();
        // For each edge, its uses towards the higher vertex and towards the lower.
        let mut edges = FxHashMap::<[u32; 2], [i32; 2]>::default();
        edges.reserve(self.triangles.len() * 3 / 2);
        let mut count = |from: u32, to: u32, uses: i32| {
            edges.entry([from.min(to), from.max(to)]).or_default()[usize::from(from > to)] += uses;
        };
        let mut parents: Vec<u32> = (0..welded.len() as u32).collect();
        let mut collapsed = Vec::new();
        for [a, b, c] in self.triangles.iter().map(|triangle| triangle.at(&welded)) {
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                count(from, to, 1);
                let roots = [root(&mut parents, from), root(&mut parents, to)];
                parents[roots[0].max(roots[1]) as usize] = roots[0].min(roots[1]);
            }
            if a == b || b == c || c == a {
                collapsed.push([a.min(b).min(c), a.max(b).max(c)]);
            }
        }
        // Neither a polygon's diagonal nor a triangle that has collapsed to a line is an edge of a face.
        let diagonals = self.diagonals.iter().map(|ends| ends.map(|end| welded[end as usize]));
        for [a, b] in diagonals.chain(collapsed).filter(|[a, b]| a != b) {
            count(a, b, -1);
            count(b, a, -1);
        }

        let (mut shells, mut shell_of_root) = (Vec::<Vec<usize>>::new(), vec![None; welded.len()]);
        for (index, triangle) in self.triangles.iter().enumerate() {
            let root = root(&mut parents, triangle.at(&welded)[0]);
            let shell = *shell_of_root[root as usize].get_or_insert_with(|| {
                shells.push(Vec::new());
                shells.len() - 1
            });
            shells[shell].push(index);
        }
        let with_uses = |test: fn(i32) -> bool| edges.values().filter(|[up, down]| test(up + down)).count();
        let (boundary_edges, nonmanifold_edges) = (with_uses(|uses| uses == 1), with_uses(|uses| uses > 2));
        let oriented = edges.values().all(|[up, down]| up == down);
        let topology = Topology {
            shells: shells.len(),
            boundary_edges,
            nonmanifold_edges,
            watertight: boundary_edges + nonmanifold_edges == 0,
            oriented,
            volume: oriented.then(|| self.signed_volume()),
        };
        (topology, shells)
    }

    fn signed_volume(&self) -> f64 {
        let apex = self.positions.first().map_or(DVec3::ZERO, |at| at.as_dvec3());
        let corners = self.triangles.iter().map(|it| self.corners(it).map(|at| at.as_dvec3() - apex));
        corners.map(|[a, b, c]| a.cross(b).dot(c)).sum::<f64>() / 6.0
    }
}

fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        parents[vertex as usize] = parents[parents[vertex as usize] as usize];
        vertex = parents[vertex as usize];
    }
    vertex
}
