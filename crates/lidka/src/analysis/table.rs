//! Lists for people, in columns.

use std::fmt;

/// Writes the rows under their headings, without the columns that are empty in all. The first
/// `numbers` columns are aligned to the right.
pub(super) fn write_table<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    headings: [&str; N],
    numbers: usize,
    rows: impl Iterator<Item = [String; N]> + Clone,
) -> fmt::Result {
    let widest =
        |widths: [usize; N], row: [String; N]| std::array::from_fn(|i| widths[i].max(row[i].len()));
    let widths = rows.clone().fold([0; N], widest);
    let mut line = String::new();
    for (index, row) in std::iter::once(headings.map(String::from)).chain(rows).enumerate() {
        line.clear();
        for column in (0..N).filter(|&column| widths[column] > 0) {
            let (text, width) = (&row[column], widths[column].max(headings[column].len()));
            line += &if column < numbers {
                format!("{text:>width$}  ")
            } else {
                format!("{text:width$}  ")
            };
        }
        write!(f, "{}{}", if index == 0 { "" } else { "\n" }, line.trim_end())?;
    }
    Ok(())
}
