//! Reads a `@TREE` section, which is a decision graph already.

use super::graph::{Graph, GraphLevel};
use super::{CENTRE, E, N, NE, NW, Place, S, SE, SW, Section, W};
use crate::Result;
use crate::rule::cursor::excerpt;

/// The cells in the order that a tree reads them. A von Neumann tree has the last five.
const PLACES: [Place; 9] = [NW, NE, SW, SE, N, W, E, S, CENTRE];

pub(super) fn parse(section: &Section) -> Result<Graph> {
    let (mut states, mut neighbours, mut declared_nodes) = (None, None, None);
    let mut lines = section.lines.iter().peekable();
    while let Some((line, (key, value))) =
        lines.peek().and_then(|&line| Some((line, line.text.split_once('=')?)))
    {
        match (key.trim(), value.trim()) {
            ("num_states", value) => states = Some(line.number(value, "num_states", 2..=256)?),
            ("num_neighbors", "4") => neighbours = Some(4),
            ("num_neighbors", "8") => neighbours = Some(8),
            ("num_neighbors", _) => return Err(line.error("num_neighbors must be 4 or 8")),
            ("num_nodes", value) => {
                declared_nodes = Some(line.number(value, "num_nodes", 1..=100_000_000)?)
            }
            (key, _) => return Err(line.error(format!("unknown parameter '{}'", excerpt(key)))),
        }
        lines.next();
    }
    let (Some(states), Some(neighbours), Some(declared_nodes)) =
        (states, neighbours, declared_nodes)
    else {
        let line = lines.next().unwrap_or(&section.heading);
        return Err(line.error("a tree starts with num_states, num_neighbors and num_nodes"));
    };

    let depths = neighbours + 1;
    let mut levels: Vec<GraphLevel> = PLACES[9 - depths..]
        .iter()
        .map(|&place| GraphLevel { place, children: Vec::new() })
        .collect();
    // For each node of the file, its depth and its index within its level.
    let mut nodes: Vec<(usize, u32)> = Vec::new();
    for line in lines {
        let mut words = line.text.split_whitespace();
        let depth = line.number(words.next().unwrap_or(""), "a node's depth", 1..=depths)?;
        let children = &mut levels[depths - depth].children;
        let first = children.len();
        for word in words {
            children.push(if depth == 1 {
                line.number(word, "a state", 0..=states - 1)? as u32
            } else {
                match word.parse().ok().and_then(|number: usize| nodes.get(number)) {
                    Some(&(child_depth, index)) if child_depth == depth - 1 => index,
                    _ => {
                        let (word, wanted) = (excerpt(word), depth - 1);
                        return Err(line
                            .error(format!("'{word}' is not an earlier node of depth {wanted}")));
                    }
                }
            });
        }
        if children.len() != first + states {
            return Err(line
                .error(format!("a node needs {states} children, not {}", children.len() - first)));
        }
        nodes.push((depth, (first / states) as u32));
    }

    let last_line = section.lines.last().unwrap_or(&section.heading);
    if nodes.len() != declared_nodes {
        return Err(
            last_line.error(format!("the tree has {} of its {declared_nodes} nodes", nodes.len()))
        );
    }
    let Some(&(_, root)) = nodes.last().filter(|&&(depth, _)| depth == depths) else {
        return Err(last_line.error(format!("the last node must be the root, of depth {depths}")));
    };
    levels[0].children.drain(..root as usize * states);
    Ok(Graph { states, levels })
}
