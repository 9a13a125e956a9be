//! The in-place solution uses no heap, and little stack.

#![allow(unsafe_code)]

use lidka::board;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::process::Command;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's duties are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's duties are the same, and `System` made `pointer`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_in(job: impl FnOnce()) -> u64 {
    let before = ALLOCATIONS.get();
    job();
    ALLOCATIONS.get() - before
}

#[test]
fn stepping_in_place_allocates_nothing() {
    let mut bytes = vec![1u8; 3000 * 40];
    let mut rows = vec![vec![1i32; 3000]; 40];
    assert_eq!(allocations_in(|| board::step_in_place(&mut bytes, 3000, 40).unwrap()), 0);
    assert_eq!(allocations_in(|| board::step_rows_in_place(&mut rows).unwrap()), 0);
    // Only the corners of a full board live on.
    assert_eq!(bytes.iter().sum::<u8>(), 4);
    assert_eq!(rows.iter().flatten().sum::<i32>(), 4);
    assert!(allocations_in(|| drop(board::step_rows(&rows))) > 0, "the counter is deaf");
}

/// Runs the test above alone in a new process, where no earlier call can have set anything up.
#[test]
fn even_the_first_call_allocates_nothing() {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "allocation::stepping_in_place_allocates_nothing"])
        .env("LIDKA_SIMD", lidka::instruction_sets()[0])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("1 passed; 0 failed"), "{report}");
}

#[test]
fn a_small_stack_is_enough_for_any_shape() {
    for (width, height) in [(500_000, 2), (2, 500_000)] {
        let mut cells = vec![1u8; width * height];
        let step = || board::step_in_place(&mut cells, width, height).unwrap();
        std::thread::scope(|scope| {
            std::thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, step).unwrap();
        });
        assert_eq!(cells.iter().sum::<u8>(), 4);
    }
}
