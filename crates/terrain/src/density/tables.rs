//! Sine and Gaussian as tables, which are worked out in integers so that no platform's rounding shows.

use super::fixed::{FRACTION_BITS, ONE};

const STEPS: usize = 1024;
/// The fraction bits of the series.
const BITS: u32 = 40;
const TURN: i128 = 6_908_435_304_715;

/// Both ends of the last step are held.
pub type Table = [i32; STEPS + 1];

/// One turn.
pub static SINE: Table = {
    let mut table = [0; _];
    let mut step = 0;
    while step <= STEPS {
        let angle = TURN * step as i128 / STEPS as i128;
        let (mut sum, mut term, mut power) = (0, angle, 1);
        while term != 0 {
            sum += term;
            term = -term * angle / (1 << BITS) * angle / (1 << BITS) / ((power + 1) * (power + 2));
            power += 2;
        }
        table[step] = rounded(sum);
        step += 1;
    }
    table
};

/// From 0 to 8 standard deviations.
pub static GAUSSIAN: Table = {
    let mut table = [0; _];
    let mut step = 0;
    while step <= STEPS {
        // The reciprocal's series has no negative terms to cancel.
        let half_square = ((32 * step * step) as i128) * (1 << BITS) / (STEPS * STEPS) as i128;
        let (mut sum, mut term, mut power) = (0, 1 << BITS, 0);
        while term != 0 && sum < 1 << (BITS + 20) {
            sum += term;
            power += 1;
            term = ((term * half_square) >> BITS) / power;
        }
        table[step] = rounded((1 << (2 * BITS)) / sum);
        step += 1;
    }
    table
};

const fn rounded(value: i128) -> i32 {
    (((value >> (BITS - FRACTION_BITS - 1)) + 1) >> 1) as i32
}

#[inline(always)]
fn interpolate(table: &Table, at: i32, step_bits: u32) -> i32 {
    let step = (at >> step_bits) as usize % STEPS;
    table[step] + (((table[step + 1] - table[step]) * (at & ((1 << step_bits) - 1))) >> step_bits)
}

#[inline(always)]
pub fn sine(turns: i32) -> i32 {
    interpolate(&SINE, turns & (ONE - 1), 6)
}

/// exp(-t² / 2).
#[inline(always)]
pub fn gaussian(t: i32) -> i32 {
    interpolate(&GAUSSIAN, t.abs().min(8 * ONE - 1), 9)
}
