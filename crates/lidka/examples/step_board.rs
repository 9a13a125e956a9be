//! The classic task: steps a small board in place, and prints each generation.
//!
//! `cargo run --example step_board`

fn main() -> lidka::Result<()> {
    let mut board = [[0, 1, 0, 0], [0, 0, 1, 0], [1, 1, 1, 0], [0, 0, 0, 0]];
    for generation in 0..=4 {
        println!("generation {generation}");
        for row in board {
            println!("{}", row.map(|cell| if cell == 1 { "O" } else { "." }).join(" "));
        }
        lidka::board::step_rows_in_place(&mut board)?;
    }
    Ok(())
}
