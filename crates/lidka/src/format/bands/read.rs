//! Reading RLE in bands: the ordinary parser's rows are taken away whenever they fill one.

use super::BAND_WORDS;
use crate::format::builder::{DocumentBuilder, ParsedCells};
use crate::format::input::{Input, Position};
use crate::format::rle::RleParser;
use crate::format::row_buffer::RowBuffer;
use crate::{Document, Error, Format, Int, Result};
use std::fmt;
use std::sync::Arc;

#[derive(Clone)]
pub(in crate::format) struct BandSink(Arc<dyn Fn(Document) -> Result<()> + Send + Sync>);

impl fmt::Debug for BandSink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("BandSink")
    }
}

impl BandSink {
    /// Sends every full band to the sink, and gives the rows that are left.
    pub(in crate::format) fn read_rle(
        &self,
        input: &mut Input,
        preamble_bytes: usize,
        builder: &mut DocumentBuilder,
    ) -> Result<ParsedCells> {
        let mut parser = RleParser::new(input, preamble_bytes, builder)?;
        let mut template = builder.clone();
        template.warnings.clear();
        let placement = placement(&mut parser, &mut template);
        while parser.read_rows(input, 1)? {
            if let Some((whole, size)) = &placement
                && parser.body.buffer.size_words() >= BAND_WORDS
            {
                let buffer =
                    std::mem::replace(&mut parser.body.buffer, RowBuffer::new(&builder.budget));
                let next_corner = (whole.0.clone(), &whole.1 + parser.body.ended_rows);
                let corner = parser.corner.replace(next_corner);
                let cells = ParsedCells::Rows { buffer, size: *size, corner };
                self.0(template.clone().finish(cells, Format::Rle)?)?;
            }
        }
        parser.finish(input, builder)
    }
}

/// The corner and size of the whole pattern, if a band can be placed without seeing the others.
fn placement(
    parser: &mut RleParser,
    builder: &mut DocumentBuilder,
) -> Option<((Int, Int), (u64, u64))> {
    let (size, (rule, grid)) = (parser.header_size?, builder.resolve().ok()?);
    // Making a board of a grid with a live background inverts all of the grid.
    let inverts_grid =
        builder.reader.edges.is_some() && rule.background_is_live(builder.generation.is_odd());
    if grid.area().is_none() || inverts_grid {
        return None;
    }
    parser.corner = parser.corner.take().or_else(|| builder.default_corner(size).ok());
    Some((parser.corner.clone()?, size))
}

/// The error for a table that changes the rule after bands may have been sent.
pub(in crate::format) fn late_table_error(table: Position) -> Error {
    table.locate(Error::unsupported(
        "this table comes after rows that have been shared out under a rule of the same name; put \
         it above the pattern",
    ))
}

/// Makes `reader` keep little of a large RLE file in memory, if that has a header and is on a
/// finite grid.
///
/// `take` gets bands of rows from the top down, each as a document with no other cells, and the
/// document that reading returns has the rest. Other input comes whole, as without this.
#[cfg(feature = "internal")]
pub fn read_in_bands(
    mut reader: crate::Reader,
    take: impl Fn(Document) -> Result<()> + Send + Sync + 'static,
) -> crate::Reader {
    reader.band_sink = Some(BandSink(Arc::new(take)));
    reader
}

#[cfg(feature = "internal")]
#[test]
fn bands_add_up_to_the_whole_and_keep_its_errors() {
    let (sender, bands) = std::sync::mpsc::channel();
    let reader = read_in_bands(crate::Reader::new(), move |band| {
        sender.send(band.pattern).map_err(|_| Error::invalid("the test has ended"))
    });
    let rows = format!("x = 4, y = 2000000, rule = Maze:T9,3000000\n{}", "o2bo2$".repeat(900_000));
    let text = format!("{rows}!");
    let last = reader.read(text.as_bytes()).unwrap().pattern;
    assert!(last.population() < (2 * BAND_WORDS).into());
    let whole = bands.try_iter().fold(last, |all, band| all.union(&band).unwrap());
    assert_eq!(whole, text.parse::<Document>().unwrap().pattern);

    let error = |text: &str| reader.read(text.as_bytes()).unwrap_err().to_string();
    assert!(error(&rows).contains("it has 1800000 of its 2000000 rows"));
    let table = "@RULE Maze\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:none\n";
    assert!(error(&format!("{text}\n{table}")).contains("put it above the pattern"));
}
