//! A document that is being read, and its placement on the grid once the rule is known.

use super::embedded::EmbeddedTable;
use super::input::{InputLine, Position};
use super::notes;
use super::row_buffer::RowBuffer;
use super::{Document, Format, Reader};
use crate::budget::Budget;
use crate::document::Notes;
use crate::rule::file_stem;
use crate::{Edges, Int, Pattern, Rect, Result, Rule, Topology};

/// What a format's parser found.
pub(super) enum ParsedCells {
    /// Rows with the size that the file gave them, and their corner if it gave one.
    Rows { buffer: RowBuffer, size: (u64, u64), corner: Option<(Int, Int)> },
    /// Cells at their final positions.
    Placed(Pattern),
    /// A matrix, which is a board of its own size.
    Board { buffer: RowBuffer, width: u64, height: u64 },
}

/// Collects all but the cells while a file is read.
#[derive(Clone)]
pub(super) struct DocumentBuilder<'a> {
    pub(super) reader: &'a Reader,
    pub(super) budget: Budget,
    pub(super) notes: Notes,
    note_bytes: usize,
    pub(super) generation: Int,
    pub(super) warnings: Vec<String>,
    /// The numbers of the lines above the cells that were understood, such as a title row.
    pub(super) used_lines: Vec<u64>,
    /// Whether the cells are a picture with no comments that draws a whole rectangle.
    pub(super) is_bare_picture: bool,
    rule_text: Option<(String, Position)>,
    resolved: Option<(Rule, Topology)>,
    tables: Vec<EmbeddedTable>,
}

impl<'a> DocumentBuilder<'a> {
    pub(super) fn new(reader: &'a Reader) -> Self {
        Self {
            reader,
            budget: reader.options.budget(),
            notes: Notes::default(),
            note_bytes: 0,
            generation: Int::ZERO,
            warnings: Vec::new(),
            used_lines: Vec::new(),
            is_bare_picture: false,
            rule_text: None,
            resolved: None,
            tables: Vec::new(),
        }
    }

    pub(super) fn set_rule(&mut self, text: &[u8], position: Position) {
        self.rule_text = Some((String::from_utf8_lossy(text).into_owned(), position));
        self.resolved = None;
    }

    /// Takes the rule from `text`, a part of `line`.
    pub(super) fn read_rule(&mut self, line: &InputLine, text: &[u8]) {
        let text = text.trim_ascii();
        if !text.is_empty() {
            self.set_rule(text, line.position(text));
        }
    }

    /// Takes the generation from `text`, a part of `line`.
    pub(super) fn read_generation(&mut self, line: &InputLine, text: &[u8]) -> Result<()> {
        self.generation = integer(line, text.trim_ascii())?;
        if self.generation.is_negative() {
            return Err(line.invalid(text, "a generation cannot be negative"));
        }
        Ok(())
    }

    pub(super) fn read_note(&mut self, line: &InputLine) -> Result<()> {
        self.note_bytes += line.text.len();
        notes::check_size(self.note_bytes).map_err(|error| line.locate(line.text, error))?;
        self.notes.read_line(line.text);
        Ok(())
    }

    /// The rule as the user or, failing that, the file spelled it.
    fn rule_spelling(&self) -> Option<&str> {
        self.reader.rule.as_deref().or(self.rule_text.as_ref().map(|(text, _)| text.as_str()))
    }

    pub(super) fn has_rule(&self) -> bool {
        self.rule_spelling().is_some()
    }

    /// The file's own table of the rule that is asked for, with the grid's suffix.
    fn named_table(&self) -> Option<(&EmbeddedTable, &str)> {
        let spelling = self.rule_spelling()?;
        let (name, suffix) = spelling.split_at(spelling.find(':').unwrap_or(spelling.len()));
        let stem = file_stem(name.trim());
        let table = self.tables.iter().find(|table| table.name.eq_ignore_ascii_case(&stem))?;
        Some((table, suffix))
    }

    /// Takes tables that came with the file, which win over any other rule of their names. If one
    /// replaces a rule that has been used already, gives that table's position.
    pub(super) fn add_tables(&mut self, tables: Vec<EmbeddedTable>) -> Option<Position> {
        let had_table = self.named_table().is_some();
        self.tables.extend(tables);
        let position = self.named_table().filter(|_| !had_table)?.0.position;
        self.resolved.take().map(|_| position)
    }

    /// The rule and the grid, as far as the file has been read.
    pub(super) fn resolve(&mut self) -> Result<(Rule, Topology)> {
        if let Some(resolved) = &self.resolved {
            return Ok(resolved.clone());
        }
        let resolved = match (self.named_table(), &self.reader.rule, &self.rule_text) {
            (Some((table, suffix)), ..) => (table.rule()?, suffix.parse()?),
            (_, Some(text), _) => self.reader.find_rule(text)?,
            (_, None, None) => {
                (self.reader.default_rule.clone().unwrap_or_default(), Topology::PLANE)
            }
            (_, None, Some((text, position))) => {
                self.reader.find_rule(text).map_err(|error| position.locate(error))?
            }
        };
        Ok(self.resolved.insert(resolved).clone())
    }

    pub(super) fn rule(&mut self) -> Result<Rule> {
        Ok(self.resolve()?.0)
    }

    /// Golly's placement of rows that have no position: on a bounded grid they are centred if they
    /// fit, and otherwise start at its corner.
    pub(super) fn default_corner(&mut self, (width, height): (u64, u64)) -> Result<(Int, Int)> {
        let grid = self.resolve()?.1;
        let fits = |cells, side: Option<u64>| cells > 0 && side.is_none_or(|side| cells <= side);
        if grid != Topology::PLANE && fits(width, grid.width()) && fits(height, grid.height()) {
            return Ok((-Int::from(width / 2), -Int::from(height / 2)));
        }
        let (x, y) = grid.corner();
        Ok((x.into(), y.into()))
    }

    pub(super) fn finish(mut self, cells: ParsedCells, format: Format) -> Result<Document> {
        let (rule, grid) = self.resolve()?;
        if let Some(table) = self.tables.first().filter(|_| self.reader.rule.is_none())
            && rule.embedded_table().is_none()
        {
            let (name, line) = (&table.name, table.position.line);
            self.warnings.push(format!(
                "did not use the table of {name} on line {line}, since the pattern's rule is {rule}"
            ));
        }
        let mut frame = None;
        let (pattern, topology) = match cells {
            ParsedCells::Placed(pattern) => (pattern, grid.clone()),
            ParsedCells::Rows { buffer, size, corner } => {
                let (x, y) = corner.map_or_else(|| self.default_corner(size), Ok)?;
                frame = Some(Rect::new(&x, &y, size.0, size.1));
                (buffer.finish(x, y, None)?, grid.clone())
            }
            ParsedCells::Board { buffer, width, height } => (
                buffer.finish(Int::ZERO, Int::ZERO, Some((width, height)))?,
                Topology::board(width, height, Edges::Dead),
            ),
        };
        let mut document = Document::clipped(pattern, rule, topology)?;
        document.warnings.splice(0..0, self.warnings);
        document.generation = self.generation;
        document.notes = self.notes;
        document.format = Some(format);
        document.frame = frame;
        document.is_bare_picture = self.is_bare_picture;
        if document.topology.is_board() && grid != Topology::PLANE {
            document.move_to_grid(grid, &self.budget)?;
        }
        if let Some(edges) = self.reader.edges {
            document.set_edges(edges, &self.budget)?;
        }
        document.checked()
    }
}

/// Reads `text`, a part of `line`, as an integer of any size.
pub(super) fn integer(line: &InputLine, text: &[u8]) -> Result<Int> {
    Int::from_file(&String::from_utf8_lossy(text)).map_err(|error| line.locate(text, error))
}
