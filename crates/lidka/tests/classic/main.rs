//! The classic task: both solutions, on flat cells and on rows.

mod allocation;
mod solutions;
