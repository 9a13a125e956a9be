//! The integer types that a board may be made of.

use std::fmt::Display;
use std::ops::BitOr;

/// Any of Rust's integer types. Bytes are the fastest.
#[expect(private_bounds, reason = "no other type can be a cell")]
pub trait Cell: Integer {}

pub(super) trait Integer: Copy + Display + PartialEq + BitOr<Output = Self> {
    fn low_byte(self) -> u8;

    fn from_byte(byte: u8) -> Self;

    fn is_zero_or_one(self) -> bool {
        self | Self::from_byte(1) == Self::from_byte(1)
    }
}

macro_rules! cells {
    ($($integer:ty)*) => {$(
        impl Cell for $integer {}

        impl Integer for $integer {
            #[inline(always)]
            fn low_byte(self) -> u8 {
                self as u8
            }

            #[inline(always)]
            fn from_byte(byte: u8) -> Self {
                byte as Self
            }
        }
    )*};
}
cells!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
