//! Numbers, made fit for a person to read.

use lidka::Int;
use std::fmt::Display;

/// An integer with commas between its thousands, from five digits on: 5206 and 29,056.
pub fn grouped(number: &impl Display) -> String {
    let mut text = number.to_string();
    let first_digit = usize::from(text.starts_with('-'));
    if text.len() - first_digit > 4 {
        for position in (first_digit + 1..text.len() - 2).rev().step_by(3) {
            text.insert(position, ',');
        }
    }
    text
}

/// A count in at most 15 characters, with its leading digits only if it is longer.
pub fn abridged(count: &Int) -> String {
    let digits = count.to_string();
    if digits.len() <= 12 {
        grouped(count)
    } else {
        format!("{}.{}e{}", &digits[..1], &digits[1..4], digits.len() - 1)
    }
}

/// `part` divided by `whole`, which may both be far beyond the range of a float.
pub fn fraction(part: &Int, whole: &Int) -> f64 {
    let excess_bits = whole.bits().saturating_sub(64) as u32;
    (part >> excess_bits).to_f64() / (whole >> excess_bits).to_f64()
}

#[test]
fn numbers_are_grouped_and_abridged() {
    let cases = [(0, "0"), (-5206, "-5206"), (29_056, "29,056"), (-123_456, "-123,456")];
    for (number, text) in cases {
        assert_eq!(grouped(&number), text);
    }
    assert_eq!(abridged(&Int::from(1_234_567)), "1,234,567");
    assert_eq!(abridged(&(Int::from(1) << 100)), "1.267e30");
}
