//! Macrocell. The first line is given, so that no mutation leaves the format.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lidka_fuzz::files::check(&[b"[M2]", bytes].concat()));
