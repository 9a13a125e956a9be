//! Every family of rules on every grid, against Golly and the reference stepper.

mod collections;
mod oracle;
mod random;
mod soups;
mod triangles;
