//! Turns a cut into the list of chunks and seams on screen.

use terragaze_terrain::ChunkId;

use crate::{Cut, Tree, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    pub chunk: ChunkId,
    /// Bit `f` is set when the seam on face `f` is drawn too.
    pub seams: u8,
}

pub struct DrawList {
    pub draws: Vec<Draw>,
    pub triangles: u32,
}

impl DrawList {
    /// Has room for any cut, so that filling it never allocates.
    pub fn new(tree: &Tree) -> Self {
        Self { draws: Vec::with_capacity(tree.len()), triangles: 0 }
    }

    pub fn fill(&mut self, tree: &Tree, cut: &Cut, view: &View) {
        self.fill_where(tree, cut, |bounds| view.may_show(bounds));
    }

    pub fn fill_where(&mut self, tree: &Tree, cut: &Cut, shown: impl Fn(&crate::Bounds) -> bool) {
        self.draws.clear();
        self.triangles = 0;
        self.add(tree, tree.roots(), cut, &shown);
    }

    fn add(&mut self, tree: &Tree, ids: &[ChunkId], cut: &Cut, shown: &impl Fn(&crate::Bounds) -> bool) {
        for &chunk in ids {
            let node = tree.node(chunk);
            if !shown(&node.bounds) {
                continue;
            }
            let (mut triangles, mut seams) = (node.body_triangles, 0);
            if node.level > 0 {
                let links = tree.links(chunk);
                if cut.is_split(chunk) {
                    self.add(tree, &links.children, cut, shown);
                    continue;
                }
                for (face, seam) in links.seams.iter().enumerate() {
                    if let Some((neighbour, seam_triangles @ 1..)) = *seam
                        && cut.is_split(neighbour)
                    {
                        seams |= 1 << face;
                        triangles += seam_triangles;
                    }
                }
            }
            if triangles > 0 {
                self.draws.push(Draw { chunk, seams });
                self.triangles += triangles;
            }
        }
    }
}
