//! Nested lists, tables, rows of digits and PBM, which its seeds lead to.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lidka_fuzz::files::check(bytes));
