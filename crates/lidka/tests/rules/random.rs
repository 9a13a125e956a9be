//! Random rules and grids, as text that Golly 3.3 and the reference both read.

use fastrand::Rng;

/// One of each kind of grid, with sides of at least `least`.
pub fn grids(rng: &mut Rng, least: u32) -> Vec<String> {
    let kinds = [
        "", ":Pw,h", ":Tw,h", ":Pw,0", ":T0,h", ":Tw,0", ":Tw+s,h", ":Tw,h-s", ":Kw*,h", ":Kw,h*",
        ":Ke*+1,h", ":Kw,e*+1", ":Cw,h", ":Sw",
    ];
    let mut fill = |character| match character {
        'w' | 'h' => {
            (least + if rng.u8(..4) == 0 { rng.u32(56..70) } else { rng.u32(..20) }).to_string()
        }
        'e' => (2 * rng.u32(least..least + 8)).to_string(),
        's' => rng.u32(1..9).to_string(),
        _ => character.to_string(),
    };
    kinds.iter().map(|kind| kind.chars().map(&mut fill).collect()).collect()
}

/// Counts from 1 to `most`, some with Hensel's letters if `has_letters`.
fn conditions(rng: &mut Rng, most: usize, has_letters: bool) -> String {
    let mut text = String::new();
    for count in 1..=most {
        if rng.bool() {
            continue;
        }
        text += &count.to_string();
        let known = if has_letters { [0, 2, 6, 10, 13][count.min(8 - count)] } else { 0 };
        let letters: String = "ceaiknjqrytwz"[..known].chars().filter(|_| rng.bool()).collect();
        if !letters.is_empty() {
            text += &format!("{}{letters}", if rng.bool() { "-" } else { "" });
        }
    }
    text
}

/// A `MAP` in which empty space stays empty, or one in which it does not.
fn map(rng: &mut Rng, has_b0: bool) -> String {
    let digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".as_bytes();
    let first = digits[rng.usize(..32) + 32 * usize::from(has_b0)];
    let others = (1..[86, 22, 6][rng.usize(..3)]).map(|_| digits[rng.usize(..64)]);
    format!("MAP{}", [first].into_iter().chain(others).map(char::from).collect::<String>())
}

/// A 3×3 rule in one of the five notations that `kind` cycles through.
pub fn window_rule(rng: &mut Rng, kind: usize, states: u16, has_b0: bool) -> String {
    let Some(&(most, has_letters, suffix)) =
        [(8, false, ""), (8, true, ""), (6, false, "H"), (4, false, "V")].get(kind % 5)
    else {
        return map(rng, has_b0) + &if states > 2 { format!("/{states}") } else { String::new() };
    };
    let birth = if has_b0 { "0" } else { "" }.to_owned() + &conditions(rng, most, has_letters);
    let survival =
        if rng.bool() { "0" } else { "" }.to_owned() + &conditions(rng, most, has_letters);
    match states {
        2 => format!("B{birth}/S{survival}{suffix}"),
        _ => format!("{survival}/{birth}/{states}{suffix}"),
    }
}

pub fn range_rule(rng: &mut Rng, range: u32, has_b0: bool) -> String {
    let (shape, size) = [
        ("M", (2 * range + 1).pow(2)),
        ("N", 2 * range * (range + 1)),
        ("C", 3 * range * (range + 1)),
    ][rng.usize(..3)];
    let (states, middle) = ([0, 2, 3, 255][rng.usize(..4)], rng.u8(..2));
    let birth = if has_b0 { 0 } else { rng.u32(1..=size / 3) };
    let survival = rng.u32(..=size / 3);
    let [last_birth, last_survival] = [birth, survival].map(|first| first + rng.u32(..=size / 3));
    format!(
        "R{range},C{states},M{middle},S{survival}..{last_survival},B{birth}..{last_birth},N{shape}"
    )
}

/// Each neighbourhood of a table, with its size and its symmetries.
pub const NEIGHBOURHOODS: [(&str, usize, &str); 4] = [
    ("Moore", 8, "none rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal permute"),
    ("vonNeumann", 4, "none rotate4 rotate4reflect reflect_horizontal permute"),
    ("hexagonal", 6, "none rotate2 rotate3 rotate6 rotate6reflect permute"),
    ("oneDimensional", 2, "none reflect permute"),
];

/// A table with free, bound and nested variables, in which empty space stays empty.
pub fn table(rng: &mut Rng, neighbourhood: &str, neighbours: usize, symmetry: &str) -> String {
    let states = rng.usize(2..6);
    let mut text = format!(
        "@RULE Random\n@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}\n"
    );
    let mut names: Vec<char> = "abcdefghi".chars().collect();
    rng.shuffle(&mut names);
    for (index, name) in names.iter().enumerate() {
        let mut members: Vec<String> = (0..states).map(|state| state.to_string()).collect();
        rng.shuffle(&mut members);
        members.truncate(states - usize::from(rng.u8(..3) == 0));
        let members = if index > 4 { names[index - 5].to_string() } else { members.join(",") };
        text += &format!("var {name}={{{members}}}\n");
    }
    text += &format!("{}0\n", "0,".repeat(neighbours + 1));
    for _ in 0..5 {
        let mut words: Vec<String> = names[..=neighbours].iter().map(char::to_string).collect();
        rng.shuffle(&mut words);
        words[rng.usize(..=neighbours)] = words[rng.usize(..=neighbours)].clone();
        words[rng.usize(..=neighbours)] = rng.usize(1..states).to_string();
        words.push(if rng.bool() {
            rng.choice(&words).unwrap().clone()
        } else {
            rng.usize(..states).to_string()
        });
        text += &format!("{} # a comment\n", words.join(","));
    }
    text
}

/// A tree in which empty space stays empty.
pub fn tree(rng: &mut Rng, states: usize, neighbours: usize) -> String {
    const NODES_PER_DEPTH: usize = 5;
    let nodes = NODES_PER_DEPTH * neighbours + 1;
    let mut text = format!(
        "@RULE Random\n@TREE\nnum_states={states}\nnum_neighbors={neighbours}\nnum_nodes={nodes}\n"
    );
    for node in 0..nodes {
        let depth = node / NODES_PER_DEPTH + 1;
        let (first, count) =
            if depth == 1 { (0, states) } else { ((depth - 2) * NODES_PER_DEPTH, NODES_PER_DEPTH) };
        text += &depth.to_string();
        for state in 0..states {
            let is_empty_space = state == 0 && node % NODES_PER_DEPTH == 0;
            text += &format!(" {}", first + if is_empty_space { 0 } else { rng.usize(..count) });
        }
        text.push('\n');
    }
    text
}
