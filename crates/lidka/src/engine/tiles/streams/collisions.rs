//! For how long each of many ships is sure to meet none of the others.
//!
//! Seen from a ship of one velocity, those of another fly in straight *lanes*. Only ships in nearly
//! the same lane can meet, so sorting by lane, and then along it, finds each one's nearest threat.
//! All positions are in the units of a [`Trajectory`], in which ships move by whole numbers.

use crate::engine::tiles::ship::Trajectory;

/// Ships further out than this count as colliding at once, so that no product overflows.
const MAX_POSITION: i64 = 1 << 54;

/// Ships that can interact lie in the same column of this width, or in neighbouring ones.
const COLUMN_BITS: u32 = 7;

/// The ships of one velocity.
struct SameVelocity {
    velocity: [i64; 2],
    /// Two ships can interact only if their positions differ by less than this along both axes.
    range: i64,
    /// Each one's position, and its index among all ships.
    ships: Vec<([i64; 2], usize)>,
}

/// A number of generations for each ship. Up to any generation, the ships whose numbers are at
/// least that great would not interact if they were alone.
pub(super) fn generations_apart(trajectories: &[Trajectory]) -> Vec<u64> {
    let mut apart = vec![u64::MAX; trajectories.len()];
    let mut classes: Vec<SameVelocity> = Vec::new();
    for (index, trajectory) in trajectories.iter().enumerate() {
        let (velocity, position) = (trajectory.velocity, trajectory.envelope.start);
        if position.iter().any(|coordinate| coordinate.abs() > MAX_POSITION) {
            apart[index] = 0;
            continue;
        }
        let known = classes.iter().position(|class| class.velocity == velocity);
        let class = known.unwrap_or_else(|| {
            classes.push(SameVelocity { velocity, range: 0, ships: Vec::new() });
            classes.len() - 1
        });
        classes[class].range = classes[class].range.max(trajectory.range());
        classes[class].ships.push((position, index));
    }
    classes.sort_by_key(|class| class.ships.len());
    for (count, class) in classes.iter().enumerate() {
        class.find_neighbours(&mut apart);
        for larger in &classes[count + 1..] {
            larger.find_meetings(class, &mut apart);
        }
    }
    apart
}

impl SameVelocity {
    /// Gives 0 to one of every two ships that may be too close to fly side by side.
    fn find_neighbours(&self, apart: &mut [u64]) {
        let column_of = |&([x, y], index): &([i64; 2], usize)| (x >> COLUMN_BITS, y, x, index);
        let mut sorted: Vec<_> = self.ships.iter().map(column_of).collect();
        sorted.sort_unstable();
        let mut east = 0;
        for (position, &(column, y, x, index)) in sorted.iter().enumerate() {
            let is_north =
                |other: &(i64, i64, i64, usize)| (other.0, other.1) <= (column + 1, y - self.range);
            east += sorted[east..].iter().take_while(|other| is_north(other)).count();
            for (start, column) in [(position + 1, column), (east, column + 1)] {
                let mut level_with = sorted[start..]
                    .iter()
                    .take_while(|other| other.0 == column && other.1 < y + self.range);
                if level_with.any(|other| (other.2 - x).abs() < self.range) {
                    apart[index] = 0;
                }
            }
        }
    }

    /// Lowers the number of each ship to when it may first meet one of `others`.
    fn find_meetings(&self, others: &Self, apart: &mut [u64]) {
        let [dx, dy] = [0, 1].map(|axis| self.velocity[axis] - others.velocity[axis]);
        let lane_and_distance = |[x, y]: [i64; 2]| (dx * y - dy * x, dx * x + dy * y);
        let range = self.range.max(others.range) * (dx.abs() + dy.abs());
        let mut sorted: Vec<_> =
            others.ships.iter().map(|ship| lane_and_distance(ship.0)).collect();
        sorted.sort_unstable();
        let lanes = sorted.chunk_by(|first, second| first.0 == second.0);
        let lanes: Vec<_> = lanes.map(|ships| (ships[0].0, ships)).collect();
        for &(position, index) in &self.ships {
            let (lane, distance) = lane_and_distance(position);
            let first = lanes.partition_point(|other| other.0 <= lane - range);
            for (_, ships) in lanes[first..].iter().take_while(|other| other.0 < lane + range) {
                let passed = ships.partition_point(|other| other.1 <= distance - range);
                if let Some(ahead) = ships.get(passed) {
                    let generations = (ahead.1 - distance - range).max(0) / (dx * dx + dy * dy);
                    apart[index] = apart[index].min(generations as u64);
                }
            }
        }
    }
}
