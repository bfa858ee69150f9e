//! An octave of 3D noise over a column of samples, a layer at a time.

use super::column::{Footprint, LAYER_SAMPLES, Layer, ROW_SAMPLES, ROWS};
use super::noise::{Octave, Partial, Weights};

type Row = [i32; ROW_SAMPLES];

/// Keeps the two lattice planes around the current layer, so that a sample costs one interpolation.
pub struct OctaveSampler {
    octave: Octave,
    /// The lattice y of each plane. Even ones go in the first.
    lattice_y: [Option<i32>; 2],
    values: [Layer; 2],
    slopes: [Layer; 2],
}

/// A line of the lattice along x, interpolated to each sample.
struct LatticeRow {
    z: Option<i32>,
    values: Row,
    slopes_y: Row,
    slopes_z: Row,
}

impl LatticeRow {
    const EMPTY: Self = Self { z: None, values: [0; _], slopes_y: [0; _], slopes_z: [0; _] };

    #[inline(always)]
    fn get(&self, x: usize) -> Partial {
        Partial { value: self.values[x], slope_y: self.slopes_y[x], slope_z: self.slopes_z[x] }
    }
}

impl OctaveSampler {
    pub fn new(octave: Octave) -> Self {
        Self { octave, lattice_y: [None; 2], values: [Layer::ZERO; 2], slopes: [Layer::ZERO; 2] }
    }

    /// Call when the footprint changes.
    pub fn forget(&mut self) {
        self.lattice_y = [None; 2];
    }

    #[inline(always)]
    pub fn add_layer(&mut self, footprint: Footprint, y_m: i32, sum: &mut Layer) {
        if self.octave.vanishes(footprint.step_m) {
            return;
        }
        let (y, weights) = self.octave.locate(1, y_m);
        for y in y..y + 2 {
            if self.lattice_y[y as usize & 1].replace(y) != Some(y) {
                self.fill_plane(footprint, y);
            }
        }
        let (below, above) = (y as usize & 1, !y as usize & 1);
        let (values, slopes) = (&self.values, &self.slopes);
        for at in 0..LAYER_SAMPLES {
            let values = [values[below].0[at], values[above].0[at]];
            sum.0[at] += Octave::along_y(values, [slopes[below].0[at], slopes[above].0[at]], weights);
        }
    }

    #[inline(always)]
    fn fill_plane(&mut self, footprint: Footprint, y: i32) {
        let octave = self.octave;
        let [mut lattice_x, mut fade, mut near, mut far] = [[0; ROW_SAMPLES]; 4];
        for x in 0..ROW_SAMPLES {
            (lattice_x[x], Weights { fade: fade[x], slopes: [near[x], far[x]] }) =
                octave.locate(0, footprint.x_m(x));
        }
        let values = self.values[y as usize & 1].rows_mut();
        let slopes = self.slopes[y as usize & 1].rows_mut();
        let mut lines = [LatticeRow::EMPTY; 2];
        for row in 0..ROWS {
            let (z, weights) = octave.locate(2, footprint.z_m(row));
            for z in z..z + 2 {
                let line = &mut lines[z as usize & 1];
                if line.z.replace(z) != Some(z) {
                    for x in 0..ROW_SAMPLES {
                        let weights = Weights { fade: fade[x], slopes: [near[x], far[x]] };
                        Partial {
                            value: line.values[x],
                            slope_y: line.slopes_y[x],
                            slope_z: line.slopes_z[x],
                        } = octave.along_x([lattice_x[x], y, z], weights);
                    }
                }
            }
            let (before, after) = (&lines[z as usize & 1], &lines[!z as usize & 1]);
            for x in 0..ROW_SAMPLES {
                (values[row][x], slopes[row][x]) = Octave::along_z([before.get(x), after.get(x)], weights);
            }
        }
    }
}
