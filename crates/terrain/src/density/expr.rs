//! The elevation as an expression tree, stored as a list in which operands come before their users.

use std::cell::RefCell;
use std::ops::{Add, Mul, Sub};

use glam::IVec3;

use super::fixed::{self, ONE};
use super::noise::{self, Octave};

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
    PlanarNoise { seed: u32 },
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
        if let Op::PlanarNoise { .. } = self {
            low.fill(-ONE - fixed::SLACK);
            high.fill(ONE + fixed::SLACK);
            return;
        }
        // The others have their extremes at the ends of the operands' ranges, but for the dip of `Abs`.
        with_function!(self, |function| for lane in 0..N {
            let [p, q] = [function(a[0][lane], b[0][lane]), function(a[0][lane], b[1][lane])];
            let [r, s] = [function(a[1][lane], b[0][lane]), function(a[1][lane], b[1][lane])];
            let dips = matches!(self, Op::Abs) && a[0][lane] < 0 && a[1][lane] > 0;
            low[lane] = if dips { 0 } else { p.min(q).min(r).min(s) - fixed::SLACK };
            high[lane] = p.max(q).max(r).max(s) + fixed::SLACK;
        })
    }
}

#[derive(Clone, Debug)]
pub enum Node {
    Constant(i32),
    X,
    Z,
    /// The sum of octaves of 3D noise.
    VolumeNoise(Vec<Octave>),
    /// The operands are indices of earlier nodes.
    Apply(Op, [usize; 2]),
}

#[derive(Clone, Debug)]
pub struct Density {
    /// The last one is the elevation.
    pub(super) nodes: Vec<Node>,
    /// For each node. The others need computing only once for a vertical line.
    pub(super) varies_with_y: Vec<bool>,
}

impl Density {
    /// The density at each of `heights_m` on the vertical lines through `x_m` and `z_m`.
    pub fn at<const LINES: usize, const HEIGHTS: usize>(
        &self,
        x_m: [i32; LINES],
        z_m: [i32; LINES],
        heights_m: [i32; HEIGHTS],
    ) -> [[i32; LINES]; HEIGHTS] {
        let mut values = vec![[0; LINES]; self.nodes.len()];
        std::array::from_fn(|height| {
            let y_m = heights_m[height];
            for (index, node) in self.nodes.iter().enumerate() {
                if height > 0 && !self.varies_with_y[index] {
                    continue;
                }
                let (operands, [out, ..]) = values.split_at_mut(index) else { unreachable!() };
                match node {
                    Node::Constant(value) => out.fill(*value),
                    Node::X => *out = x_m.map(|x_m| x_m * ONE),
                    Node::Z => *out = z_m.map(|z_m| z_m * ONE),
                    Node::VolumeNoise(octaves) => {
                        *out = std::array::from_fn(|line| {
                            octaves
                                .iter()
                                .map(|octave| octave.at(IVec3::new(x_m[line], y_m, z_m[line])))
                                .sum()
                        });
                    }
                    Node::Apply(op, [a, b]) => op.apply(&operands[*a], &operands[*b], out),
                }
            }
            values[self.nodes.len() - 1].map(|elevation| y_m * ONE - elevation)
        })
    }
}

/// Collects the nodes of an expression as it is written with operators.
pub struct Builder {
    seed: u32,
    nodes: RefCell<Vec<Node>>,
}

/// A fixed-point value that varies over space. Using one twice computes it once.
#[derive(Clone, Copy)]
pub struct Expr<'a> {
    builder: &'a Builder,
    index: usize,
}

impl Builder {
    pub fn new(seed: u32) -> Self {
        Self { seed, nodes: RefCell::default() }
    }

    fn push(&self, node: Node) -> Expr<'_> {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(node);
        Expr { builder: self, index: nodes.len() - 1 }
    }

    fn seed_of(&self, stream: u32) -> u32 {
        noise::mix(noise::mix(self.seed).wrapping_add(stream))
    }

    pub fn constant(&self, value: i32) -> Expr<'_> {
        self.push(Node::Constant(value))
    }

    /// x and z in metres.
    pub fn ground_position(&self) -> [Expr<'_>; 2] {
        [self.push(Node::X), self.push(Node::Z)]
    }

    /// Noise within -1..1 with a wavelength of 1. Each `stream` is an independent pattern.
    pub fn planar_noise<'a>(&'a self, stream: u32, [u, v]: [Expr<'a>; 2]) -> Expr<'a> {
        u.apply(Op::PlanarNoise { seed: self.seed_of(stream) }, v)
    }

    /// Each octave is its wavelengths across and upward in metres, and its amplitude. They take the streams
    /// from `first_stream` on.
    pub fn volume_noise(&self, first_stream: u32, octaves: &[(u32, u32, i32)]) -> Expr<'_> {
        let octaves = octaves.iter().zip(first_stream..).map(|(&(across_m, upward_m, amplitude), stream)| {
            Octave::new(self.seed_of(stream), across_m, upward_m, amplitude)
        });
        self.push(Node::VolumeNoise(octaves.collect()))
    }
}

impl Expr<'_> {
    fn apply(self, op: Op, other: Self) -> Self {
        self.builder.push(Node::Apply(op, [self.index, other.index]))
    }

    pub fn abs(self) -> Self {
        self.apply(Op::Abs, self)
    }

    pub fn clamp(self, low: i32, high: i32) -> Self {
        self.apply(Op::Max, self.builder.constant(low)).apply(Op::Min, self.builder.constant(high))
    }

    pub fn smoothstep(self) -> Self {
        self.apply(Op::Smoothstep, self)
    }

    pub fn terrace(self) -> Self {
        self.apply(Op::Terrace, self)
    }

    /// The field that has this expression as its elevation in metres.
    pub fn into_density(self) -> Density {
        let nodes = self.builder.nodes.borrow()[..=self.index].to_vec();
        let mut varies_with_y = Vec::new();
        for node in &nodes {
            varies_with_y.push(match node {
                Node::Constant(_) | Node::X | Node::Z => false,
                Node::VolumeNoise(_) => true,
                Node::Apply(_, [a, b]) => varies_with_y[*a] || varies_with_y[*b],
            });
        }
        Density { nodes, varies_with_y }
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name for Expr<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.apply(Op::$name, other)
            }
        }

        impl $name<i32> for Expr<'_> {
            type Output = Self;

            fn $method(self, fixed_point: i32) -> Self {
                self.apply(Op::$name, self.builder.constant(fixed_point))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
