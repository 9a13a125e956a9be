//! The macrocell writer. It uses the kind of leaf that Golly's algorithm for the rule expects.

use crate::format::notes::HASH_PREFIXES;
use crate::format::writer::{WriteJob, push_decimal};
use crate::packing::flip_plane;
use crate::pattern::{LEAF_LEVEL, Quadtree, Tree, block};
use crate::{Int, Result};
use hashbrown::HashMap;
use std::io::{self, Write};

pub(in crate::format) fn write(job: &mut WriteJob) -> Result<()> {
    let document = job.document.on_golly_grid(&mut job.warnings, &job.budget)?;
    let rule = &document.rule;
    if rule.is_larger_than_life() || rule.background_alternates_on(&document.topology) {
        job.warnings.push(format!(
            "Golly cannot open macrocell under {rule}, as none of its hashing algorithms runs \
             that rule; it opens rle"
        ));
    }
    let tree = document.pattern.tree(&job.budget)?;
    let mut lease = job.budget.lease();
    let mut leaf_numbers = lease.filled(tree.leaf_ids().max(1), 0)?;
    let mut branch_numbers = lease.filled(tree.branch_ids().max(1), 0)?;

    let output = &mut *job.output;
    writeln!(output, "[M2] (lidka)\n#R {}", rule.to_string_for_golly(&document.topology))?;
    if document.generation != Int::ZERO {
        writeln!(output, "#G {}", document.generation)?;
    }
    document.notes.write(output, &HASH_PREFIXES)?;

    let has_bit_leaves = document.rule.is_two_state_3x3() && document.rule.table_text().is_none();
    let mut lines =
        SquareWriter { output, text: Vec::new(), count: 0, small_numbers: Default::default() };
    let mut path = Vec::from_iter((tree.root() != 0).then_some(tree.root()));
    while let Some(&id) = path.last() {
        let level = tree.level() + 1 - path.len() as u32;
        let children = tree.children(id);
        let numbers = if level == LEAF_LEVEL + 1 { &mut leaf_numbers } else { &mut branch_numbers };
        match children.into_iter().find(|&child| child != 0 && numbers[child as usize] == 0) {
            Some(leaf) if level == LEAF_LEVEL + 1 => {
                numbers[leaf as usize] = lines.leaf(&tree, leaf, has_bit_leaves)?;
            }
            Some(branch) => path.push(branch),
            None => {
                let quarters = children.map(|child| numbers[child as usize]);
                branch_numbers[id as usize] = lines.branch(level, quarters)?;
                path.pop();
            }
        }
    }
    Ok(())
}

/// Writes squares, and gives each its number.
struct SquareWriter<'a> {
    output: &'a mut dyn Write,
    text: Vec<u8>,
    count: u32,
    /// The squares of levels 1 and 2 that have been written, by their quarters.
    small_numbers: [HashMap<u128, u32>; 2],
}

impl SquareWriter<'_> {
    fn end_line(&mut self) -> io::Result<u32> {
        self.text.push(b'\n');
        self.output.write_all(&self.text)?;
        self.text.clear();
        self.count += 1;
        Ok(self.count)
    }

    fn branch(&mut self, level: u32, quarters: [u32; 4]) -> io::Result<u32> {
        push_decimal(&mut self.text, level.into());
        for quarter in quarters {
            self.text.push(b' ');
            push_decimal(&mut self.text, quarter.into());
        }
        self.end_line()
    }

    fn leaf(&mut self, tree: &Tree, id: u32, as_bits: bool) -> io::Result<u32> {
        let planes = tree.leaf(id);
        if !as_bits {
            return self.square_of_states(planes, LEAF_LEVEL, 0);
        }
        let (mut rows, mut picture) = (planes[0], [b'.'; 64]);
        // `*` is `.` with bit 2 flipped.
        flip_plane(&mut picture, rows, 2);
        for cells in picture.as_chunks::<8>().0 {
            if rows == 0 {
                break;
            }
            let end = self.text.len() + 8 - (rows as u8).leading_zeros() as usize;
            self.text.extend_from_slice(cells);
            self.text.truncate(end);
            self.text.push(b'$');
            rows >>= 8;
        }
        self.end_line()
    }

    /// The square of a block whose corner is at `first_bit`. At level 0 that is a state.
    fn square_of_states(&mut self, planes: &[u64], level: u32, first_bit: u32) -> io::Result<u32> {
        if level == 0 {
            return Ok(block::state_at(planes, first_bit).into());
        }
        let mut quarters = [0; 4];
        for (quarter, offset) in quarters.iter_mut().zip([0, 1, 8, 9]) {
            *quarter =
                self.square_of_states(planes, level - 1, first_bit + (offset << (level - 1)))?;
        }
        let key: u128 = bytemuck::cast(quarters);
        if key == 0 {
            return Ok(0);
        } else if level == LEAF_LEVEL {
            return self.branch(level, quarters);
        } else if let Some(&number) = self.small_numbers[level as usize - 1].get(&key) {
            return Ok(number);
        }
        let number = self.branch(level, quarters)?;
        self.small_numbers[level as usize - 1].insert(key, number);
        Ok(number)
    }
}
