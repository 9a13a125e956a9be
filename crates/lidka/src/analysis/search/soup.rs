//! The random soups of a search. At the usual size and density they are apgsearch's, cell for cell.
//!
//! Each comes from the SHA-256 digest of the seed and the soup's number. The digest's bits are the
//! cells of one of apgsearch's soups. For any other, its first eight bytes seed a [`Soup`].

use super::symmetry::{C2_2, Symmetry, transposed};
use crate::ash::cells::{LiveCell, Point, cells_of};
use crate::ash::orientation::has_left_right_symmetry;
#[cfg(feature = "internal")]
use crate::geometry::SmallRect;
use crate::pattern::block::set_bits;
use crate::{Error, Int, Options, Result, Rule, Soup};
use sha2::{Digest, Sha256};

const DIGEST_CELLS: i64 = 256;
/// A density is kept in millionths, so that it comes back from a file as it was.
const DENSITY_UNITS: f64 = 1e6;
const HALF: u32 = DENSITY_UNITS as u32 / 2;
/// The most cells that a soup may have room for, or a pattern may have.
pub(super) const MAX_SOUP_CELLS: u64 = 1 << 22;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct RandomSoups {
    pub(super) seed: String,
    pub(super) symmetry: Symmetry,
    /// Of the rectangle that the symmetry copies.
    pub(super) size: (u64, u64),
    density: u32,
    /// apgsearch runs the mirror image of the soup that it shows. That changes a census only if the
    /// rule can tell left from right, and only then is the soup mirrored here.
    is_mirrored: bool,
}

impl RandomSoups {
    pub(super) fn new(rule: &Rule, seed: &str, symmetry: Symmetry) -> Result<Self> {
        if symmetry.hexagonal_turns > 1 && !rule.is_hexagonal() {
            let message = format!("{symmetry} is a symmetry of hexagons, and {rule} has squares");
            return Err(Error::invalid(message));
        }
        let (size, is_mirrored) = (usual_size(symmetry), !has_left_right_symmetry(rule)?);
        Ok(Self { seed: seed.to_owned(), symmetry, size, density: HALF, is_mirrored })
    }

    pub(super) fn set_size(&mut self, size @ (width, height): (u64, u64)) -> Result<()> {
        let symmetry = self.symmetry;
        let problem = if !(1..=MAX_SOUP_CELLS).contains(&width.saturating_mul(height)) {
            format!("a soup has from 1 to {MAX_SOUP_CELLS} cells")
        } else if symmetry.rows != 16 && size != usual_size(symmetry) {
            format!("the symmetry {symmetry} is a size already")
        } else if symmetry.is_folded && width != height {
            format!("the symmetry {symmetry} needs a square")
        } else {
            self.size = size;
            return Ok(());
        };
        Err(Error::invalid(format!("soups cannot be {width}x{height}: {problem}")))
    }

    pub(super) fn set_density(&mut self, density: f64) -> Result<()> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::invalid(format!("a density is from 0 to 1, not {density}")));
        }
        self.density = (density * DENSITY_UNITS).round() as u32;
        Ok(())
    }

    pub(super) fn density(&self) -> f64 {
        f64::from(self.density) / DENSITY_UNITS
    }

    pub(super) fn are_apgsearchs(&self) -> bool {
        (self.size, self.density) == (usual_size(self.symmetry), HALF)
    }

    /// Replaces `soup` with the cells of this one, in no set order.
    pub(super) fn make(&self, number: u64, soup: &mut Vec<LiveCell>) -> Result<()> {
        let digest =
            Sha256::new().chain_update(&self.seed).chain_update(number.to_string()).finalize();
        let (words, width) = (digest.as_chunks::<8>().0, self.size.0 as i64);
        soup.clear();
        if self.are_apgsearchs() {
            for (first, &bytes) in (0..).step_by(64).zip(words) {
                let bits = set_bits(u64::from_be_bytes(bytes).reverse_bits());
                let indices = bits.map(|bit| first + i64::from(bit));
                soup.extend(
                    indices.map(|at| LiveCell::live(at & (width - 1), at >> width.ilog2())),
                );
            }
        } else {
            let random = Soup::new(self.size.0, self.size.1).density(self.density());
            let cells =
                random.seed(u64::from_be_bytes(words[0])).pattern(&Options::new().threads(1))?;
            *soup = cells_of(&cells, &[Int::ZERO; 2])?;
        }
        if self.is_mirrored || !self.symmetry.is_plain() {
            let mut places = self.arranged(soup.drain(..).map(LiveCell::position).collect());
            places.sort_unstable();
            places.dedup();
            soup.extend(places.into_iter().map(|[x, y]| LiveCell::live(x, y)));
        }
        Ok(())
    }

    /// A rectangle that holds every soup. Copies to the left or above have the room of a whole one.
    #[cfg(feature = "internal")]
    pub(super) fn area(&self) -> SmallRect {
        let [right, bottom] = [self.size.0, self.size.1].map(|side| side as i64 - 1);
        let corners = self.arranged(vec![[0, 0], [right, 0], [0, bottom], [right, bottom]]);
        let squares = corners.into_iter().map(|[x, y]| SmallRect::square((x, y), 1));
        let mut area = squares.fold(SmallRect::EMPTY, SmallRect::union);
        for axis in (0..2).filter(|_| self.symmetry.hexagonal_turns == 1) {
            if area.start[axis] < 0 {
                area.start[axis] = area.start[axis].min(-area.end[axis]);
            }
        }
        area
    }

    fn arranged(&self, mut cells: Vec<Point>) -> Vec<Point> {
        let Self { symmetry, size: (width, _), .. } = *self;
        // apgsearch keeps seeds that begin with `l_` as one of its versions wrongly made them.
        if symmetry == C2_2 && self.are_apgsearchs() && !self.seed.starts_with("l_") {
            cells = transposed(&cells);
        }
        let mut cells = symmetry.copied(cells);
        if symmetry.hexagonal_turns > 1 {
            // This leaves the diagonal of D6_1 and D12 off the centre, as it is in apgsearch.
            let offset = if self.are_apgsearchs() && symmetry.has_no_copies() { 8 } else { 0 };
            cells.iter_mut().for_each(|[x, y]| (*x, *y) = (offset - *x, offset + *y));
            return symmetry.turned_on_hexagons(&cells);
        } else if self.is_mirrored {
            let sum = if symmetry.has_no_copies() { width as i64 - 1 } else { -1 };
            cells.iter_mut().for_each(|[x, _]| *x = sum - *x);
        }
        cells
    }
}

fn usual_size(symmetry: Symmetry) -> (u64, u64) {
    ((DIGEST_CELLS / symmetry.rows) as u64, symmetry.rows as u64)
}
