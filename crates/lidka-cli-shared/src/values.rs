//! Parsers for the values of options.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use lidka::picture::Theme;
use lidka::{EngineKind, Format, Int, Rect};
use std::time::Duration;

/// Reads a number of generations, such as `1,000`, `1e6` or `2^100`.
///
/// # Errors
/// If it is not a whole number, or is negative.
pub fn parse_generations(text: &str) -> Result<Int, String> {
    let count = text.parse::<Int>().map_err(|error| error.to_string())?;
    if count.is_negative() {
        return Err("it must not be negative".into());
    }
    Ok(count)
}

/// Reads a number of generations from 1 up.
pub fn parse_step(text: &str) -> Result<Int, String> {
    Some(parse_generations(text)?)
        .filter(|step| !step.is_zero())
        .ok_or("it must be at least 1".into())
}

/// Reads a count that fits 64 bits, spelled as for [`parse_generations`].
///
/// # Errors
/// If it is not such a number.
pub fn parse_count(text: &str) -> Result<u64, String> {
    u64::try_from(&parse_generations(text)?).map_err(|_| "it must be below 2^64".into())
}

/// Reads `WIDTHxHEIGHT`, or one number for a square.
///
/// # Errors
/// If a side is not a number from 1 up.
pub fn parse_size(text: &str) -> Result<(u64, u64), String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    match (parse_count(width), parse_count(height)) {
        (Ok(width @ 1..), Ok(height @ 1..)) => Ok((width, height)),
        _ => Err("write a width and a height of at least 1, like 640x480".into()),
    }
}

/// Reads this many integers with commas between them.
pub fn parse_integers<const N: usize>(text: &str) -> Option<[Int; N]> {
    let numbers: Result<Vec<Int>, _> = text.split(',').map(str::parse).collect();
    numbers.ok()?.try_into().ok()
}

/// Reads `X,Y,WIDTH,HEIGHT`.
pub fn parse_region(text: &str) -> Result<Rect, String> {
    match parse_integers(text) {
        Some([x, y, width, height]) if *(&width).min(&height) > Int::ZERO => {
            Ok(Rect::new(x, y, width, height))
        }
        _ => Err("write the left, top, width and height in cells, like -50,-40,100,80".into()),
    }
}

/// Reads a share of live cells, such as `0.3` or `30%`.
///
/// # Errors
/// If it is not from 0 to 1.
pub fn parse_density(text: &str) -> Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let density = number.trim().parse::<f64>().map(|number| number / whole).ok();
    density
        .filter(|density| (0.0..=1.0).contains(density))
        .ok_or_else(|| "write a number from 0 to 1, like 0.3, or a percentage, like 30%".into())
}

/// The seed that `text` stands for: itself if it is a number, else its 64-bit FNV-1a hash.
pub fn parse_seed(text: &str) -> u64 {
    text.parse().unwrap_or_else(|_| {
        text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
    })
}

/// Reads `500M`, `1.5G`, `4GiB` or a number of bytes. The units are powers of 1024.
pub(crate) fn parse_memory(text: &str) -> Result<u64, String> {
    let lower = text.trim().to_ascii_lowercase();
    let number = lower.trim_end_matches(char::is_alphabetic);
    let unit = &lower[number.len()..];
    let prefix = unit.strip_suffix("ib").or_else(|| unit.strip_suffix('b')).unwrap_or(unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => {
            Ok((number * 1024f64.powi(power as i32)) as u64)
        }
        _ => Err("write a size like 500M or 4G".into()),
    }
}

/// Reads `90s`, `10m`, `2h` or a number of seconds.
pub(crate) fn parse_time(text: &str) -> Result<Duration, String> {
    let unit = |(letter, seconds)| Some((text.strip_suffix(letter)?, seconds));
    let (number, seconds) =
        [('s', 1.0), ('m', 60.0), ('h', 3600.0)].into_iter().find_map(unit).unwrap_or((text, 1.0));
    let time = number
        .parse()
        .ok()
        .and_then(|number: f64| Duration::try_from_secs_f64(number * seconds).ok());
    time.ok_or_else(|| "write a time like 90s, 10m or 2h".into())
}

pub(crate) fn parse_threads(text: &str) -> Result<usize, String> {
    text.parse().ok().filter(|&count| count > 0).ok_or_else(|| "write a number from 1 up".into())
}

pub fn theme_parser() -> impl TypedValueParser<Value = Theme> {
    PossibleValuesParser::new(["dark", "light"]).try_map(|name| name.parse::<Theme>())
}

/// A parser for a library type that is chosen by name. Help and completions list `names`, and the
/// library decides what it accepts and words the refusal.
#[derive(Clone)]
pub(crate) struct Named<T> {
    names: &'static [&'static str],
    parse: fn(&str) -> lidka::Result<T>,
}

pub(crate) const EDGES: Named<lidka::Edges> =
    Named { names: &["dead", "wrap", "open"], parse: str::parse };

pub(crate) const ENGINE: Named<EngineKind> =
    Named { names: &["auto", "dense", "tiles", "hashlife"], parse: str::parse };

pub(crate) const OUTPUT_FORMAT: Named<Format> = Named {
    names: &["rle", "mc", "cells", "life106", "json", "csv", "text", "pbm"],
    parse: |name| {
        name.parse().ok().filter(|format: &Format| format.is_writable()).ok_or_else(|| {
            let message = format!("choose one of {}", OUTPUT_FORMAT.names.join(", "));
            lidka::Error::new(lidka::ErrorKind::Invalid, message)
        })
    },
};

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Named<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        option: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<T, clap::Error> {
        self.parse.parse_ref(command, option, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue>>> {
        Some(Box::new(self.names.iter().map(PossibleValue::new)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_memory_sizes() {
        let cases =
            [("500M", 500 << 20), ("4g", 4 << 30), ("1.5 GiB", 3 << 29), ("64kB", 64 << 10)];
        for (text, bytes) in cases {
            assert_eq!(parse_memory(text), Ok(bytes), "{text}");
        }
        for text in ["", "G", "0", "-1G", "4X", "inf", "nan", "4GG"] {
            assert!(parse_memory(text).is_err(), "{text}");
        }
    }

    #[test]
    fn seeds_keep_their_meaning() {
        assert_eq!(parse_seed("42"), 42);
        assert_eq!(parse_seed("foobar"), 0x8594_4171_f739_67e8);
    }

    #[test]
    fn the_listed_names_are_the_ones_accepted() {
        fn check<T>(named: &Named<T>) {
            assert!(named.names.iter().all(|name| (named.parse)(name).is_ok()));
            assert!((named.parse)("mcell").is_err());
        }
        check(&EDGES);
        check(&ENGINE);
        check(&OUTPUT_FORMAT);
    }
}
