//! Exact integers of any size, for generations, populations and coordinates.
//!
//! `BigInt`'s operations are large, and ask to be inlined. Those here are `#[inline(never)]`, or
//! each of their hundreds of callers would compile a copy.

use crate::{Error, Result};
use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use std::{fmt, ops, str::FromStr};

/// The most decimal digits that a number read from text may have.
pub(crate) const MAX_DIGITS: usize = 10_000;

/// The same for a number written out in a file. It holds whatever a mantissa and an exponent spell.
pub(crate) const MAX_FILE_DIGITS: usize = 2 * MAX_DIGITS - 1;

/// An exact signed integer of any size.
///
/// ```
/// use lidka::Int;
///
/// let far: Int = "2^100".parse()?;
/// assert_eq!(far, Int::from(1) << 100);
/// assert_eq!("1,000,000".parse::<Int>()?, "1e6".parse::<Int>()?);
/// assert!(u64::try_from(&far).is_err());
/// # Ok::<(), lidka::Error>(())
/// ```
#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Int(BigInt);

impl Int {
    /// The number 0.
    pub const ZERO: Self = Self(BigInt::ZERO);

    /// Whether this is 0.
    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// Whether this is below 0.
    pub fn is_negative(&self) -> bool {
        self.0.sign() == Sign::Minus
    }

    /// The number of binary digits of the magnitude: 0 for 0, 3 for 5.
    pub fn bits(&self) -> u64 {
        self.0.bits()
    }

    /// The nearest floating-point number, or an infinity.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().unwrap_or(f64::NAN)
    }

    /// Reads two's complement bytes, least significant first.
    pub fn from_le_bytes(bytes: &[u8]) -> Self {
        Self(BigInt::from_signed_bytes_le(bytes))
    }

    /// Two's complement bytes, least significant first.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        self.0.to_signed_bytes_le()
    }

    /// Like [`from_str`](Self::from_str), with more digits allowed if they are written out.
    pub(crate) fn from_file(text: &str) -> Result<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        if digits.len() <= MAX_DIGITS || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return text.parse();
        }
        let number = (digits.len() <= MAX_FILE_DIGITS).then(|| text.parse().ok()).flatten();
        number.map(Self).ok_or_else(too_long_for_a_file)
    }

    /// Fails if [`from_file`](Self::from_file) would refuse this.
    pub(crate) fn check_fits_file(&self) -> Result<()> {
        let fits = self.bits() < 3 * MAX_FILE_DIGITS as u64
            || self.abs().0 < BigInt::from(10).pow(MAX_FILE_DIGITS as u32);
        fits.then_some(()).ok_or_else(too_long_for_a_file)
    }

    pub(crate) fn power_of_two(exponent: u32) -> Self {
        Self::from(1) << exponent
    }

    /// A binary digit, in two's complement.
    pub(crate) fn bit(&self, index: u64) -> bool {
        self.0.bit(index)
    }

    pub(crate) fn is_odd(&self) -> bool {
        self.0.is_odd()
    }

    pub(crate) fn abs(&self) -> Self {
        Self(self.0.magnitude().clone().into())
    }

    pub(crate) fn trailing_zeros(&self) -> Option<u64> {
        self.0.trailing_zeros()
    }

    /// The quotient rounded down, and the remainder.
    pub(crate) fn div_mod_floor(&self, divisor: &Self) -> (Self, Self) {
        let (quotient, remainder) = self.0.div_mod_floor(&divisor.0);
        (Self(quotient), Self(remainder))
    }

    pub(crate) fn to_i64(&self) -> Option<i64> {
        self.0.to_i64()
    }

    /// The nearest value that a `u64` holds.
    pub(crate) fn saturating_u64(&self) -> u64 {
        self.0.to_u64().unwrap_or(if self.is_negative() { 0 } else { u64::MAX })
    }
}

macro_rules! primitives {
    ($($primitive:ty)*) => {$(
        impl From<$primitive> for Int {
            #[inline(never)]
            fn from(value: $primitive) -> Self {
                Self(value.into())
            }
        }

        impl TryFrom<&Int> for $primitive {
            type Error = Error;

            fn try_from(value: &Int) -> Result<Self> {
                Self::try_from(&value.0).map_err(|_| {
                    Error::limit(format!("{value} does not fit in {}", stringify!($primitive)))
                })
            }
        }
    )*};
}
primitives!(i32 i64 i128 isize u8 u32 u64 u128 usize);

impl Clone for Int {
    #[inline(never)]
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl From<&Int> for Int {
    fn from(value: &Int) -> Self {
        value.clone()
    }
}

macro_rules! operators {
    ($($Op:ident $op:ident $Assign:ident $assign:ident;)*) => {$(
        #[inline(never)]
        fn $op(left: &Int, right: Int) -> Int {
            Int(ops::$Op::$op(&left.0, right.0))
        }

        #[inline(never)]
        fn $assign(left: &mut Int, right: Int) {
            ops::$Assign::$assign(&mut left.0, right.0);
        }

        impl<T: Into<Int>> ops::$Op<T> for Int {
            type Output = Int;

            fn $op(mut self, other: T) -> Int {
                $assign(&mut self, other.into());
                self
            }
        }

        impl<T: Into<Int>> ops::$Op<T> for &Int {
            type Output = Int;

            fn $op(self, other: T) -> Int {
                $op(self, other.into())
            }
        }

        impl<T: Into<Int>> ops::$Assign<T> for Int {
            fn $assign(&mut self, other: T) {
                $assign(self, other.into());
            }
        }
    )*};
}
operators!(Add add AddAssign add_assign; Sub sub SubAssign sub_assign; Mul mul MulAssign mul_assign;);

macro_rules! unary_operators {
    ($($Operand:ty),*) => {$(
        impl ops::Neg for $Operand {
            type Output = Int;

            #[inline(never)]
            fn neg(self) -> Int {
                Int(-&self.0)
            }
        }

        impl ops::Shl<u32> for $Operand {
            type Output = Int;

            #[inline(never)]
            fn shl(self, bits: u32) -> Int {
                Int(&self.0 << bits)
            }
        }

        /// Rounds down, also below zero.
        impl ops::Shr<u32> for $Operand {
            type Output = Int;

            #[inline(never)]
            fn shr(self, bits: u32) -> Int {
                Int(&self.0 >> bits)
            }
        }
    )*};
}
unary_operators!(Int, &Int);

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

/// Reads `1000000`, `1_000_000`, `1,000,000`, `1e6`, `2.5e6`, `10^6` or `2^100`, with an optional
/// sign, up to 10,000 digits.
impl FromStr for Int {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let magnitude = magnitude(unsigned).map_err(|fault| match fault {
            Fault::TooLong => {
                Error::limit(format!("a number may have at most {MAX_DIGITS} digits"))
            }
            Fault::Malformed => Error::invalid(format!(
                "`{}` is not a whole number; write it like 1000, 1,000, 1e6 or 2^20",
                text.chars().take(40).collect::<String>()
            )),
        })?;
        Ok(Self(if text.starts_with('-') { -magnitude } else { magnitude }))
    }
}

fn too_long_for_a_file() -> Error {
    Error::limit(format!("a number in a file may have at most {MAX_FILE_DIGITS} digits"))
}

enum Fault {
    Malformed,
    TooLong,
}

fn magnitude(text: &str) -> Result<BigInt, Fault> {
    if let Some((base, exponent)) = text.split_once('^').or_else(|| text.split_once("**")) {
        return power(digits(base.trim())?, digits(exponent.trim())?);
    }
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else {
        return digits(text);
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let exponent = digits(exponent.strip_prefix('+').unwrap_or(exponent))? - fraction.len();
    if exponent.sign() == Sign::Minus || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(Fault::Malformed);
    }
    Ok(digits(&format!("{whole}{fraction}"))? * power(10.into(), exponent)?)
}

fn power(base: BigInt, exponent: BigInt) -> Result<BigInt, Fault> {
    let exponent = exponent.to_u32().ok_or(Fault::TooLong)?;
    let base_digits = base.to_f64().unwrap_or(f64::INFINITY).log10();
    if base_digits * f64::from(exponent) >= MAX_DIGITS as f64 {
        return Err(Fault::TooLong);
    }
    Ok(base.pow(exponent))
}

/// Commas must separate thousands, so that the decimal comma of `1,5` is not read as 15.
fn digits(text: &str) -> Result<BigInt, Fault> {
    let plain = text.replace(['_', ','], "");
    if !text.starts_with(|first: char| first.is_ascii_digit())
        || !plain.bytes().all(|byte| byte.is_ascii_digit())
        || text.split(',').skip(1).any(|group| group.len() != 3)
    {
        return Err(Fault::Malformed);
    }
    if plain.len() > MAX_DIGITS {
        return Err(Fault::TooLong);
    }
    plain.parse().map_err(|_| Fault::Malformed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn reads_every_spelling_of_a_million() {
        for text in ["1000000", "1_000_000", "1,000,000", "1e6", "1E+6", "10^6", "0.1e7", "10**6"] {
            assert_eq!(text.parse::<Int>().unwrap(), Int::from(1_000_000), "{text}");
        }
        assert_eq!("-2^70".parse::<Int>().unwrap(), Int::from(-(1i128 << 70)));
    }

    #[test]
    fn refuses_what_is_not_a_whole_number() {
        for text in ["", "-", "1.5", "1,5", "1.25e1", "1e-3", "e6", "2^", "2^-1", "0x10", "--1"] {
            assert_eq!(text.parse::<Int>().unwrap_err().kind(), ErrorKind::Invalid, "{text}");
        }
    }

    #[test]
    fn refuses_numbers_past_the_limit_without_computing_them() {
        for text in ["2^99999999999", "9^999999999", "1e10000", &"9".repeat(MAX_DIGITS + 1)] {
            assert_eq!(text.parse::<Int>().unwrap_err().kind(), ErrorKind::Limit);
        }
    }
}
