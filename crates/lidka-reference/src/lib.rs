//! Slow, plain steppers.
