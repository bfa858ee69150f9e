//! The operations of an expression, on values and on ranges of values.

use super::fixed::{self, ONE, SLACK};
use super::{noise, tables};

/// A function of two values. Those that need only one are given it twice.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Min,
    Max,
    Abs,
    Smoothstep,
    Terrace,
    /// Of an angle in turns.
    Sine,
    Gaussian,
    PlanarNoise {
        seed: u32,
    },
}

/// Runs `$body` with `$function` bound to the operation, so that a loop in it is compiled once for each.
macro_rules! with_function {
    ($op:expr, |$function:ident| $body:expr) => {
        with_function!(@arms $op, $function, $body, a, b,
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => fixed::mul(a, b),
            Op::Min => a.min(b),
            Op::Max => a.max(b),
            Op::Abs => a.abs(),
            Op::Smoothstep => fixed::smoothstep(a),
            Op::Terrace => fixed::terrace(a),
            Op::Sine => tables::sine(a),
            Op::Gaussian => tables::gaussian(a),
            Op::PlanarNoise { seed } => noise::planar(seed, a, b))
    };
    (@arms $op:expr, $function:ident, $body:expr, $a:ident, $b:ident, $($pattern:pat => $value:expr),+) => {
        match $op {
            $($pattern => {
                let $function = std::convert::identity(#[inline(always)] |$a: i32, $b: i32| {
                    let _ = $b;
                    $value
                });
                $body
            })+
        }
    };
}

impl Op {
    /// The least and greatest results of an operation that rises and falls. The others have their extremes
    /// at the ends of their operands' ranges, but for the dip of `Abs`.
    pub fn fixed_range(self) -> Option<[i32; 2]> {
        match self {
            Self::Sine => Some([-ONE, ONE]),
            Self::Gaussian => Some([0, ONE]),
            Self::PlanarNoise { .. } => Some([-ONE - SLACK, ONE + SLACK]),
            _ => None,
        }
    }

    /// How far rounding can take a result beyond those at the ends of the operands' ranges.
    pub fn slack(self) -> i32 {
        if matches!(self, Self::Mul | Self::Smoothstep | Self::Terrace) { SLACK } else { 0 }
    }

    /// Like [`Op::bound`], for one pair of ranges, and wide enough to tell when a result would overflow.
    pub fn range(self, a: [i32; 2], b: [i32; 2]) -> [i64; 2] {
        if let Some(range) = self.fixed_range() {
            return range.map(i64::from);
        }
        let ends = [(a[0], b[0]), (a[0], b[1]), (a[1], b[0]), (a[1], b[1])].map(|(a, b)| match self {
            Self::Add => i64::from(a) + i64::from(b),
            Self::Sub => i64::from(a) - i64::from(b),
            Self::Mul => (i64::from(a) * i64::from(b)) >> fixed::FRACTION_BITS,
            _ => with_function!(self, |function| function(a, b)).into(),
        });
        // Twice the slack, so that the range also holds every result of `bound`.
        let slack = 2 * i64::from(self.slack());
        let dips = matches!(self, Self::Abs) && a[0] < 0 && a[1] > 0;
        let low = if dips { 0 } else { ends.into_iter().fold(i64::MAX, i64::min) - slack };
        [low, ends.into_iter().fold(i64::MIN, i64::max) + slack]
    }

    #[inline(always)]
    pub fn apply<const N: usize>(self, a: &[i32; N], b: &[i32; N], out: &mut [i32; N]) {
        with_function!(self, |function| for lane in 0..N {
            out[lane] = function(a[lane], b[lane]);
        })
    }

    /// The least and greatest results for operands that lie between their own least and greatest.
    #[inline(always)]
    pub fn bound<const N: usize>(
        self,
        a: [&[i32; N]; 2],
        b: [&[i32; N]; 2],
        [low, high]: [&mut [i32; N]; 2],
    ) {
        if let Some(range) = self.fixed_range() {
            low.fill(range[0]);
            high.fill(range[1]);
            return;
        }
        let slack = self.slack();
        with_function!(self, |function| for lane in 0..N {
            let [p, q] = [function(a[0][lane], b[0][lane]), function(a[0][lane], b[1][lane])];
            let [r, s] = [function(a[1][lane], b[0][lane]), function(a[1][lane], b[1][lane])];
            let dips = matches!(self, Op::Abs) && a[0][lane] < 0 && a[1][lane] > 0;
            low[lane] = if dips { 0 } else { p.min(q).min(r).min(s) - slack };
            high[lane] = p.max(q).max(r).max(s) + slack;
        })
    }
}
