//! Random Larger than Life rules, for the tests of kernels and of engines alike.

use fastrand::Rng;

/// What may follow `N`. `@` and `W` stand for their digits too, and a comma for state weights.
pub const SHAPES: [&str; 23] = [
    "M", "N", "C", "2", "B", "D", "+", "X", "*", "#", "H", "A", "3", "L", "G", "@", "@H", "@L",
    "W", "WW", "WL", "W,", "WW,L",
];

/// A rule in HROT's notation whose outcome often changes with the count, so that a small error
/// shows. `WW` has two digits for each weight.
pub fn hrot(rng: &mut Rng, range: usize, shape: &str, has_b0: bool) -> String {
    let states = if has_b0 { 2 } else { rng.choice([2, 2, 3, 6]).unwrap() };
    let cells = (2 * range + 1).pow(2);
    let mut digits = |count: usize, most: u8| -> String {
        (0..count).map(|_| format!("{:x}", rng.u8(..=most))).collect()
    };
    let mut shape_text = match shape.trim_end_matches([',', 'H', 'L']) {
        "@" => format!("@f{}", digits(cells / 4 - 1, 15)),
        // Most weights are positive, so that most counts are.
        "W" => format!("W7{}", digits(cells - 1, 11)),
        "WW" => format!("W7f{}", digits(2 * cells - 2, 9)),
        _ => String::new(),
    };
    if shape.contains(',') {
        // With a weight for state 0, only a rule of two states can run on the plane.
        shape_text +=
            &format!(",{}f{}", digits(1, if states == 2 { 2 } else { 0 }), digits(states - 2, 15));
    }
    shape_text +=
        if shape_text.is_empty() { shape } else { shape.trim_start_matches(['@', 'W', ',']) };
    let most = crate::range::greatest_count(&format!("R{range},C{states},S,B,N{shape_text}"));
    let stride = 1 + most / 300;
    let mut list = |first: i64| {
        let starts = (first..most - stride + 1).step_by(2 * stride as usize);
        let chosen = starts.filter(|&start| start == 0 || rng.u8(..3) > 0);
        chosen.map(|start| format!("{start}-{}", start + stride - 1)).collect::<Vec<_>>().join(",")
    };
    format!("R{range},C{states},S{},B{},N{shape_text}", list(1), list(i64::from(!has_b0)))
}
