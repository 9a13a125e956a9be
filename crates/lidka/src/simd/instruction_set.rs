//! Which instruction sets this CPU has, and running a kernel with one of them.

use super::Word;
use crate::{Error, Result};

/// The environment variable that forces a lower instruction set.
const OVERRIDE: &str = "LIDKA_SIMD";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Sse2,
    #[cfg(target_arch = "aarch64")]
    Neon,
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Wasm128,
    #[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
    Portable,
}

/// An instruction set that this CPU is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InstructionSet {
    set: Set,
    name: &'static str,
    /// Whether circuits are interpreted although there is a code generator.
    is_interpreted: bool,
}

/// Something that needs a word type.
pub(crate) trait Job {
    type Output;

    /// Called without the word's instructions enabled: wrap hot loops in [`Word::enabled`].
    fn run<W: Word>(self) -> Self::Output;
}

struct WordShape;

impl Job for WordShape {
    type Output = (usize, bool);

    fn run<W: Word>(self) -> Self::Output {
        (W::LANES, W::HAS_TERNARY)
    }
}

impl InstructionSet {
    /// Every one that this CPU has, best first. If none of them interprets circuits, the widest and
    /// the narrowest follow again, and do.
    #[cfg(test)]
    pub(crate) fn all() -> Vec<Self> {
        let ends = Self::available().take(1).chain(Self::available().skip(1).last());
        let repeated = ends.filter(|_| Self::available().all(Self::generates_code));
        Self::available().chain(repeated.map(Self::interpreted)).collect()
    }

    /// The same, but without generated code.
    pub(crate) fn interpreted(self) -> Self {
        Self { is_interpreted: true, ..self }
    }

    /// The CPU's best one, found without allocating, and so without the environment.
    pub(crate) fn detected() -> Self {
        Self::available().next().expect("every target has a baseline")
    }

    /// Best first.
    fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        macro_rules! has {
            ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
        }
        #[cfg(target_arch = "x86_64")]
        let has_avx2 = has!("avx2" "bmi1" "bmi2" "lzcnt" "popcnt");
        let sets = [
            #[cfg(target_arch = "x86_64")]
            (
                Set::Avx512,
                "avx512",
                has_avx2 && has!("avx512f" "avx512bw" "avx512dq" "avx512vl" "fma" "f16c"),
            ),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx2, "avx2", has_avx2),
            #[cfg(target_arch = "x86_64")]
            (Set::Sse2, "sse2", true),
            #[cfg(target_arch = "aarch64")]
            (Set::Neon, "neon", true),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            (Set::Wasm128, "wasm128", true),
            #[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
            (Set::Portable, "portable", true),
        ];
        sets.into_iter().filter_map(|(set, name, present)| {
            present.then_some(Self { set, name, is_interpreted: false })
        })
    }

    /// The 64-bit lanes of a word.
    pub(crate) fn lanes(self) -> usize {
        self.dispatch(WordShape).0
    }

    pub(crate) fn has_ternary(self) -> bool {
        self.dispatch(WordShape).1
    }

    /// Whether circuits are to become machine code.
    pub(crate) fn generates_code(self) -> bool {
        let has_generator = cfg!(target_arch = "x86_64") || cfg!(unix) && self.name == "neon";
        has_generator && !self.is_interpreted
    }

    /// The best one, or the one that the environment asks for.
    pub(crate) fn best() -> Self {
        Self::chosen().unwrap_or_else(|_| Self::detected())
    }

    fn chosen() -> Result<Self> {
        match std::env::var_os(OVERRIDE).filter(|name| !name.is_empty()) {
            Some(name) => Self::named(&name.to_string_lossy())
                .map_err(|error| Error::invalid(format!("{OVERRIDE}: {error}"))),
            None => Ok(Self::detected()),
        }
    }

    pub(crate) fn named(name: &str) -> Result<Self> {
        let plain = name.trim().to_ascii_lowercase().replace('-', "");
        let plain = if plain == "sse" { "sse2" } else { &plain };
        let available: Vec<_> = Self::available().collect();
        available.iter().copied().find(|simd| simd.name == plain).ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|simd| simd.name).collect();
            Error::invalid(format!(
                "`{name}` is not an instruction set of this CPU, which has {}",
                names.join(", ")
            ))
        })
    }

    #[inline(always)]
    pub(crate) fn dispatch<J: Job>(self, job: J) -> J::Output {
        match self.set {
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => job.run::<super::x86::Avx512>(),
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => job.run::<super::x86::Avx2>(),
            #[cfg(target_arch = "x86_64")]
            Set::Sse2 => job.run::<super::x86::Sse2>(),
            #[cfg(target_arch = "aarch64")]
            Set::Neon => job.run::<super::neon::Neon>(),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Set::Wasm128 => job.run::<super::wasm::Wasm128>(),
            #[cfg(not(any(target_arch = "x86_64", target_feature = "simd128")))]
            Set::Portable => job.run::<super::portable::Portable>(),
        }
    }

    /// Runs plain loops, in an `#[inline(always)]` closure, vectorised for this instruction set.
    #[inline(always)]
    pub(crate) fn enabled<R>(self, kernel: impl FnOnce() -> R) -> R {
        struct Plain<F>(F);

        impl<R, F: FnOnce() -> R> Job for Plain<F> {
            type Output = R;

            #[inline(always)]
            fn run<W: Word>(self) -> R {
                W::enabled(self.0)
            }
        }
        self.dispatch(Plain(kernel))
    }
}

/// The names of the vector instruction sets that Lidka may use here, such as `avx2` or `neon`.
///
/// The first is the default: the best that the CPU has, unless the environment variable
/// `LIDKA_SIMD` names a lower one.
pub fn instruction_sets() -> Vec<&'static str> {
    let best = InstructionSet::best();
    InstructionSet::available().skip_while(|&simd| simd != best).map(|simd| simd.name).collect()
}

/// The name of the instruction set in use by default.
///
/// # Errors
/// If `LIDKA_SIMD` names one that this CPU lacks. Everything else ignores such a value.
pub fn check_instruction_set() -> Result<&'static str> {
    InstructionSet::chosen().map(|simd| simd.name)
}
