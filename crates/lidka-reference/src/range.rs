//! Larger than Life, with every neighbour listed and counted one by one.

use crate::Rule;
use crate::rule::Background;

/// Reads `R5,C0,M1,S34..58,B34..45,NM` or `R5,C2,S33-57,B34-45`, with any neighbourhood.
pub(crate) fn rule(text: &str) -> Rule {
    parse(text).0
}

pub(crate) fn greatest_count(text: &str) -> i64 {
    parse(text).1
}

fn parse(text: &str) -> (Rule, i64) {
    let (lists, shape) = text.split_once(",N").unwrap_or((text, "M"));
    let (mut range, mut states, mut counts_middle) = (0_i64, 2, false);
    let (mut intervals, mut list) = ([Vec::new(), Vec::new()], 0);
    for field in lists.replace("..", "-").split(',') {
        let value = field.trim_start_matches(['R', 'C', 'M', 'S', 'B']);
        match field.as_bytes()[0] {
            b'R' => range = value.parse().unwrap(),
            b'C' => states = value.parse::<u16>().unwrap().max(2),
            b'M' => counts_middle = value == "1",
            first => {
                list = [b'B', b'S'].iter().position(|&letter| letter == first).unwrap_or(list);
                if !value.is_empty() {
                    let (low, high) = value.split_once('-').unwrap_or((value, value));
                    intervals[list].push(low.parse::<i64>().unwrap()..=high.parse().unwrap());
                }
            }
        }
    }
    let letter = shape.chars().next().unwrap();
    let details = shape[1..].trim_end_matches(['H', 'L']);
    let (digits, state_weights) = details.split_once(',').unwrap_or((details, "01"));
    let [digits, state_weights] = [digits, state_weights].map(|text| {
        text.chars().map(|digit| i64::from(digit.to_digit(16).unwrap())).collect::<Vec<_>>()
    });
    let reach = if letter == 'L' { 2 * range } else { range };
    let mut neighbours = Vec::new();
    for (dx, dy) in (-range..=range).flat_map(|dy| (-reach..=reach).map(move |dx| (dx, dy))) {
        let weight = match (letter, dx, dy) {
            ('G', 0, 0) => weight(letter, &digits, range, 0, 0) + i64::from(counts_middle),
            (_, 0, 0) if letter != 'W' => counts_middle.into(),
            _ => weight(letter, &digits, range, dx, dy),
        };
        neighbours.extend((weight != 0).then_some((dx, dy, weight)));
    }
    let positive_weights: i64 = neighbours.iter().map(|&(_, _, weight)| weight.max(0)).sum();
    let greatest_count = positive_weights * state_weights.iter().max().unwrap();
    let rule = Rule::ageing(states, reach as usize, move |at| {
        let counted = |&(dx, dy, weight): &(i64, i64, i64)| {
            weight * state_weights.get(usize::from(at(dx, dy))).unwrap_or(&0)
        };
        let count = neighbours.iter().map(counted).sum();
        intervals[usize::from(at(0, 0))].iter().any(|interval| interval.contains(&count))
    });
    let background = if states == 2 { Background::OnThePlane } else { Background::Never };
    (Rule { background, is_triangular: shape.ends_with('L'), ..rule }, greatest_count)
}

fn weight(letter: char, digits: &[i64], range: i64, dx: i64, dy: i64) -> i64 {
    let (side, distance) = (2 * range + 1, (dx as f64).hypot(dy as f64));
    let place = ((dy + range) * side + dx + range) as usize;
    let is_inside = match letter {
        'M' => true,
        'N' => dx.abs() + dy.abs() <= range,
        'C' => distance < range as f64 + 0.5,
        '2' => distance < range as f64 + 1e-9,
        'B' => (dx - dy) % 2 != 0,
        'D' => (dx - dy) % 2 == 0,
        '+' => dx * dy == 0,
        'X' => dx * dx == dy * dy,
        '*' => dx * dy == 0 || dx * dx == dy * dy,
        '#' => dx * dx == 1 || dy * dy == 1,
        'H' => (dx - range..=dx + range).contains(&dy),
        'A' => dx * dy == 0 || dx == dy,
        '3' => {
            [(1, 1), (-1, 0), (0, -1)].contains(&(dx.signum(), dy.signum()))
                && dx * dy * (dx - dy) == 0
        }
        // The row above is as wide as the triangle's own, and each row further off is narrower.
        'L' => dx.abs() <= 2 * range - if dy < 0 { -dy - 1 } else { dy },
        'G' => return (range + 1 - dx.abs()) * (range + 1 - dy.abs()),
        '@' => {
            let bit = place - usize::from((dy, dx) > (0, 0));
            return digits[bit / 4] >> (3 - bit % 4) & 1;
        }
        'W' => {
            let (coded, sign) = match digits.len() as i64 == side * side {
                true => (digits[place], 8),
                false => (16 * digits[2 * place] + digits[2 * place + 1], 128),
            };
            return if coded >= sign { sign - coded } else { coded };
        }
        _ => panic!("unknown neighbourhood N{letter}"),
    };
    is_inside.into()
}
