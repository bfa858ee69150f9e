//! Marching cubes over one chunk. Rows of sign bits find the surface, so empty cells cost almost nothing.

use transvoxel_data::regular_cell_data::{REGULAR_CELL_CLASS, REGULAR_CELL_DATA, REGULAR_VERTEX_DATA};

use super::grid::{CORNERS, Grid, SignRows, read_signs};
use super::vertex::{self, Edge, Vertex};
use crate::simd::Simd;

const EDGES: usize = 3 * CORNERS.pow(3);
const MAX_CELL_INDICES: usize = 15;
/// How far a cell's edges can lie from its first one in the table of edges, rounded up to a power of two.
const CELL_REACH: usize = edge_slot([1, 1, 1], 0).next_power_of_two();

/// Indexed triangles, counter-clockwise seen from the air.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a chunk has more vertices than 16-bit indices can address")]
pub struct TooManyVertices;

/// Working memory for meshing, to be used for one chunk after another.
pub struct Mesher {
    simd: Simd,
    signs: SignRows,
    /// By [`edge_slot`]. Only the edges that the last chunk's surface crosses are valid.
    vertex_on_edge: Vec<u16>,
    edges: Vec<Edge>,
    /// The first edge's slot and the case of each cell that holds surface, as `slot << 8 | case`.
    cells: Vec<u32>,
    mesh: Mesh,
}

#[inline(always)]
const fn edge_slot([x, y, z]: [usize; 3], axis: usize) -> usize {
    ((y * CORNERS + z) * CORNERS + x) * 3 + axis
}

/// A case's triangles, as the slots of their corners' edges counted from the cell's first.
#[derive(Clone, Copy)]
struct Case {
    slots: [u16; MAX_CELL_INDICES],
    index_count: u16,
}

static CASES: [Case; 256] = {
    let mut cases = [Case { slots: [0; _], index_count: 0 }; 256];
    let mut case = 0;
    while case < 256 {
        let class = &REGULAR_CELL_DATA[REGULAR_CELL_CLASS[case] as usize];
        let mut index = 0;
        while index < MAX_CELL_INDICES && class.vertex_index[index] != u8::MAX {
            let ends = REGULAR_VERTEX_DATA[case][class.vertex_index[index] as usize] as usize;
            let (from, to) = (ends >> 4 & 7, ends & 7);
            let axis = (from ^ to).trailing_zeros() as usize;
            cases[case].slots[index] = edge_slot([from & 1, from >> 1 & 1, from >> 2], axis) as u16;
            index += 1;
        }
        cases[case].index_count = index as u16;
        case += 1;
    }
    cases
};

/// The corners of a case's triangles, each as the cell's corner from which its edge runs and the edge's axis.
/// The case has bit `x + 2y + 4z` set for each solid corner.
pub fn case_edges(case: u8) -> impl Iterator<Item = ([usize; 3], usize)> {
    let Case { slots, index_count } = CASES[usize::from(case)];
    slots.into_iter().take(index_count.into()).map(usize::from).map(|slot| {
        let corner = slot / 3;
        ([corner % CORNERS, corner / CORNERS.pow(2), corner / CORNERS % CORNERS], slot % 3)
    })
}

impl Default for Mesher {
    fn default() -> Self {
        Self::new(Simd::widest())
    }
}

impl Mesher {
    pub(crate) fn new(simd: Simd) -> Self {
        Self {
            simd,
            signs: [[0; _]; _],
            vertex_on_edge: vec![0; EDGES + CELL_REACH],
            edges: Vec::new(),
            cells: Vec::new(),
            mesh: Mesh::default(),
        }
    }

    /// Vertices are ordered by their edge's y, z, axis and x, and triangles by their cell's y, z and x.
    ///
    /// # Panics
    /// If the grid has too few samples or too many cells.
    pub fn mesh(&mut self, grid: &Grid) -> Result<&Mesh, TooManyVertices> {
        self.simd.run(
            #[inline(always)]
            || read_signs(grid, &mut self.signs),
        );
        self.simd.run(
            #[inline(always)]
            || self.find_surface(grid),
        );
        if self.edges.len() > 1 << u16::BITS {
            return Err(TooManyVertices);
        }
        self.mesh.vertices.clear();
        self.simd.run(
            #[inline(always)]
            || vertex::place(grid, &self.edges, &mut self.mesh.vertices),
        );
        self.connect();
        Ok(&self.mesh)
    }

    pub(crate) fn last(&self) -> (&Mesh, &SignRows) {
        (&self.mesh, &self.signs)
    }

    /// Lists and numbers the crossed edges, and lists the cells around them.
    #[inline(always)]
    fn find_surface(&mut self, grid: &Grid) {
        self.edges.clear();
        self.cells.clear();
        let cells_x = (1_u64 << grid.cells_across[0]) - 1;
        let corners_x = cells_x << 1 | 1;
        let (last_y, last_z) = (grid.layers.end as usize, grid.cells_across[1] as usize);
        for y in grid.corner_layers() {
            // The last layer and row are their own neighbours, so no edge leaves the grid.
            let (layer, above) = (&self.signs[y], &self.signs[last_y.min(y + 1)]);
            for z in 0..=last_z {
                let next_z = last_z.min(z + 1);
                let rows = [layer[z], above[z], layer[next_z], above[next_z]];
                let (any, all) =
                    (rows[0] | rows[1] | rows[2] | rows[3], rows[0] & rows[1] & rows[2] & rows[3]);
                let mixed_cells = (any | any >> 1) & !(all & all >> 1) & cells_x;
                if mixed_cells == 0 {
                    continue;
                }
                let crossed = [(rows[0] ^ rows[0] >> 1) & cells_x, rows[0] ^ rows[1], rows[0] ^ rows[2]];
                for (axis, crossed) in crossed.into_iter().enumerate() {
                    for x in set_bits(crossed & corners_x) {
                        self.vertex_on_edge[edge_slot([x, y, z], axis)] = self.edges.len() as u16;
                        self.edges.push(Edge::new([x, y, z], axis));
                    }
                }
                if y < last_y && z < last_z {
                    for x in set_bits(mixed_cells) {
                        let pair = |row: usize| (rows[row] >> x & 3) << (2 * row);
                        let case = pair(0) | pair(1) | pair(2) | pair(3);
                        self.cells.push((edge_slot([x, y, z], 0) as u32) << 8 | case as u32);
                    }
                }
            }
        }
    }

    fn connect(&mut self) {
        // Writing the usual triangles whether or not a cell has them avoids a branch that cannot be
        // predicted.
        const USUAL_INDICES: usize = 9;
        let indices = &mut self.mesh.indices;
        let total: usize =
            self.cells.iter().map(|&cell| CASES[cell as usize & 255].index_count as usize).sum();
        indices.resize(total + MAX_CELL_INDICES, 0);
        let mut count = 0;
        for &cell in &self.cells {
            let case = &CASES[cell as usize & 255];
            let vertices = &self.vertex_on_edge[cell as usize >> 8..][..CELL_REACH];
            let out = &mut indices[count..][..MAX_CELL_INDICES];
            let mut write = |range: std::ops::Range<usize>| {
                for index in range {
                    out[index] = vertices[case.slots[index] as usize % CELL_REACH];
                }
            };
            write(0..USUAL_INDICES);
            if case.index_count as usize > USUAL_INDICES {
                write(USUAL_INDICES..MAX_CELL_INDICES);
            }
            count += case.index_count as usize;
        }
        indices.truncate(total);
    }
}

#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
