//! Rules: plain data, and the notations that spell it.

mod family;

pub(crate) use family::*;
