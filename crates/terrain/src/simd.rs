//! Choice of vector instructions at run time.
//!
//! The kernels are plain integer loops marked `#[inline(always)]`. [`Simd::run`] has the compiler build them
//! once for each instruction set, so every width computes the same bits, and tests can force each one.

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Simd(Width);

#[derive(Clone, Copy, Debug)]
enum Width {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// Lists an instruction set's features once, for both compiling and detecting.
macro_rules! instruction_set {
    ($name:ident: $($feature:tt),+) => {
        #[cfg(target_arch = "x86_64")]
        mod $name {
            pub fn is_present() -> bool {
                $(std::arch::is_x86_feature_detected!($feature))&&+
            }

            $(#[target_feature(enable = $feature)])+
            pub fn run<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
        }
    };
}

instruction_set!(avx2: "avx2", "bmi1", "bmi2", "popcnt");
instruction_set!(avx512: "avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi1", "bmi2", "popcnt");

impl Simd {
    /// Narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            (Width::Baseline, true),
            #[cfg(target_arch = "x86_64")]
            (Width::Avx2, avx2::is_present()),
            #[cfg(target_arch = "x86_64")]
            (Width::Avx512, avx512::is_present()),
        ]
        .into_iter()
        .filter_map(|(width, is_present)| is_present.then_some(Self(width)))
    }

    pub fn widest() -> Self {
        Self::available().last().unwrap_or(Self(Width::Baseline))
    }

    /// Only code that is inlined into `kernel` gets the wider instructions.
    pub fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        match self.0 {
            Width::Baseline => kernel(),
            // SAFETY: only `available` makes this value, after detecting the features.
            #[cfg(target_arch = "x86_64")]
            Width::Avx2 => unsafe { avx2::run(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Width::Avx512 => unsafe { avx512::run(kernel) },
        }
    }
}
