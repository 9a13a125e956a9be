//! Finding the shifts of a growing pattern's parts, from two late samples.
//!
//! The plane is cut into large squares. A shift *explains* a square if the later sample there is
//! the earlier one, moved. A part's shift explains the part, and the trails and fields that touch
//! it. So the first square in row order that no known shift explains holds a new part, and that
//! part's distance from the origin, over the number of periods, is its shift.

use crate::ash::cells::{Point, sum};
use crate::budget::Budget;
use crate::pattern::Operation;
use crate::{Control, Int, Pattern, Rect, Result};

const MAX_PARTS: usize = 64;
/// Roughly the nanoseconds that moving and comparing a byte of a quadtree takes.
const WORK_PER_BYTE: u64 = 20;
/// Parts lie at simple fractions of the time, and so would often be on the edges of squares. The
/// samples are moved by these shares of a square.
const OFFSET_SHARES: [f64; 2] = [0.27, 0.41];
/// How many squares a part may be from where its shift alone would put it.
const TOLERANCE_SQUARES: f64 = 4.0;
const MAX_SLOPE_SQUARES: f64 = 64.0;
/// After this many periods for each cell along the side of a square, a position gives any shift.
pub(super) const PRECISE_PERIODS_PER_CELL: u64 = 1 << 13;
/// Before that it gives only a speed whose denominator is at most this, as that of c/4 or 2c/5 is.
const MAX_SIMPLE_DENOMINATOR: u64 = 32;

/// Two states that are one period apart.
pub(super) struct SamplePair<'a> {
    pub(super) before: Pattern,
    /// Moved by `offset`.
    pub(super) after: Pattern,
    offset: Point,
    pub(super) period: u64,
    /// The time of the later sample, in periods.
    pub(super) periods: f64,
    square_level: u32,
    /// The squares that hold a cell of the later sample.
    pub(super) occupied: Pattern,
    pub(super) budget: &'a Budget,
}

pub(super) struct Part {
    pub(super) shift: Point,
    /// The squares that its shift does not explain, as one cell each.
    pub(super) unexplained: Pattern,
}

pub(super) enum PartSearch {
    Found(Vec<Part>),
    /// A part takes this many periods to move by whole cells.
    Fractional {
        denominator: u64,
    },
    /// The part in this area moves by whole cells, but does not repeat.
    LongerPeriod {
        shift: Point,
        around: Box<Rect>,
    },
    Unclear,
}

impl<'a> SamplePair<'a> {
    pub(super) fn new(
        before: Pattern,
        after: &Pattern,
        period: u64,
        periods: f64,
        square_level: u32,
        budget: &'a Budget,
    ) -> Result<Self> {
        let offset = OFFSET_SHARES.map(|share| (share * (1_u64 << square_level) as f64) as i64);
        let after = after.moved(&offset[0].into(), &offset[1].into(), budget)?;
        let occupied = after.coarsened(square_level, budget)?;
        Ok(Self { before, after, offset, period, periods, square_level, occupied, budget })
    }

    /// The side of a square.
    pub(super) fn square_cells(&self) -> f64 {
        (1_u64 << self.square_level) as f64
    }

    /// One cell for each square that holds any of `cells`.
    pub(super) fn squares_of(&self, cells: &Pattern) -> Result<Pattern> {
        cells.coarsened(self.square_level, self.budget)
    }

    /// Whether a position gives a shift to a small fraction of a cell.
    fn is_precise(&self) -> bool {
        self.periods >= self.square_cells() * PRECISE_PERIODS_PER_CELL as f64
    }

    /// The shift of the part in `row`, which is the bounds of the first unexplained squares.
    fn shift_at(&self, row: &Rect) -> Result<Point, PartSearch> {
        // A trail that slopes gently away from the part stays in its row for some squares.
        let slack = [row.width().to_f64().min(MAX_SLOPE_SQUARES), 0.0];
        let scale = self.square_cells() / self.periods;
        let estimate = [row.x(), row.y()].map(|squares| squares.to_f64() * scale);
        // The shift in so many periods, if that is near enough to whole cells.
        let whole = |periods: f64| {
            let is_near = |axis: usize| {
                let cells = estimate[axis] * periods;
                (cells - cells.round()).abs() <= (TOLERANCE_SQUARES + slack[axis]) * scale * periods
            };
            (0..2).all(is_near).then(|| estimate.map(|cells| (cells * periods).round() as i64))
        };
        if self.is_precise() {
            let is_whole = |&periods: &u64| whole(periods as f64).is_some();
            return match (1..=scale.sqrt().recip() as u64).find(is_whole) {
                Some(1) => Ok(estimate.map(|cells| cells.round() as i64)),
                Some(denominator) => Err(PartSearch::Fractional { denominator }),
                None => Err(PartSearch::Unclear),
            };
        }
        let denominators =
            (1..=MAX_SIMPLE_DENOMINATOR).filter(|&it| self.period.is_multiple_of(it));
        let mut shifts = denominators.filter_map(|generations| {
            let cells = whole(generations as f64 / self.period as f64)?;
            Some(cells.map(|cells| cells * (self.period / generations) as i64))
        });
        shifts.next().ok_or(PartSearch::Unclear)
    }

    pub(super) fn find_parts(&self, control: &mut Control) -> Result<PartSearch> {
        let (mut parts, mut rest) = (Vec::<Part>::new(), self.occupied.clone());
        while let Some(bounds) = rest.bounds() {
            let top_row = Rect::new(bounds.x(), bounds.y(), bounds.width(), 1);
            let first = rest.inside(&top_row, self.budget)?.bounds().expect("it has a cell");
            let shift = match self.shift_at(&first) {
                Ok(shift) if parts.len() < MAX_PARTS => shift,
                Ok(_) => return Ok(PartSearch::Unclear),
                Err(failure) => return Ok(failure),
            };
            if parts.iter().any(|part| part.shift == shift) {
                let corner = [first.x(), first.y()].map(|squares| squares << self.square_level);
                let side = Int::power_of_two(self.square_level);
                let square = Rect::new(&corner[0], &corner[1], &side, &side);
                let around = square.grown(&(side * TOLERANCE_SQUARES as u64)).into();
                return Ok(PartSearch::LongerPeriod { shift, around });
            }
            let [dx, dy] = sum(shift, self.offset).map(Int::from);
            let moved = self.before.moved(&dx, &dy, self.budget)?;
            let mismatch = moved.combine(&self.after, Operation::Mismatch, self.budget)?;
            let unexplained = self.squares_of(&mismatch)?;
            rest = rest.combine(&unexplained, Operation::Intersection, self.budget)?;
            parts.push(Part { shift, unexplained });
            let bytes = moved.size_bytes() + mismatch.size_bytes();
            control.spend(bytes as u64 * WORK_PER_BYTE, || Int::ZERO)?;
        }
        Ok(PartSearch::Found(parts))
    }
}
