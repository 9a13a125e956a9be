//! The checkpoint of `lidka run`: an ordinary pattern file.
//!
//! RLE and macrocell make a grid of a board, PBM makes a board of a grid, and none knows the format
//! that the pattern came in. Where that would change the result, a last comment says what was, such
//! as `lidka checkpoint: board json`.

use lidka::internal::{board_as_grid, has_embedded_table, lost_in_checkpoint};
use lidka::{Document, Edges, Format, Options, Topology};
use lidka_cli_shared::{CheckpointArgs, Failure, InputArgs, Outcome};
use lidka_cli_shared::{check_writable, needs_macrocell, save, tell, warn};
use std::path::Path;

const COMMENT_START: &str = "lidka checkpoint: ";

pub(super) struct CheckpointFile<'a> {
    pub(super) path: &'a Path,
    pub(super) format: Format,
}

impl<'a> CheckpointFile<'a> {
    /// Checks the file's name, and that it can be written.
    pub(super) fn new(path: &'a Path) -> Outcome<Self> {
        let format = Format::from_path(path).ok_or_else(|| {
            Failure::usage("a checkpoint's name must end in .mc, .rle or .pbm")
                .about(path.display())
        })?;
        check_writable(path).map(|()| Self { path, format })
    }

    pub(super) fn check(
        &self,
        document: &Document,
        arguments: &CheckpointArgs,
        input: &InputArgs,
    ) -> Outcome {
        arguments.check(document, self.format, &input.beside_pattern(&input.reader()))
    }

    /// The pattern as it was when it was saved, and the format that it first came in.
    pub(super) fn load(&self, input: &InputArgs) -> Outcome<(Document, Option<Format>)> {
        let path = self.path.display();
        let (document, format) = self.read(input).map_err(|failure| failure.about(&path))?;
        check_options(&document, input).map_err(|failure| failure.about(&path))?;
        tell(format_args!("resuming from generation {} in {path}", document.generation()));
        Ok((document, format))
    }

    fn read(&self, input: &InputArgs) -> Outcome<(Document, Option<Format>)> {
        // `--rule` and `--edges` did their work on the pattern, and a second time could undo it.
        let mut document = input.beside_pattern(&input.plain_reader()).read_path(self.path)?;
        document.warnings().iter().for_each(warn);

        let mut comments = document.comments().to_vec();
        let last = comments.pop().unwrap_or_default();
        let Some((kind, format)) =
            last.strip_prefix(COMMENT_START).and_then(|rest| rest.split_once(' '))
        else {
            let format = document.format();
            return Ok((document, format));
        };
        document.set_comments(comments);
        let document = match document.topology().edges().filter(|_| kind == "board") {
            Some(edges) => document.with_edges(edges)?,
            None => board_as_grid(&document)?,
        };
        Ok((document, format.parse().ok()))
    }

    /// `result_format` is given if it follows from the pattern, and not from the options.
    pub(super) fn save(
        &self,
        document: &Document,
        result_format: Option<Format>,
        options: &Options,
    ) -> Outcome {
        let save_as = |format| {
            let (mut document, is_board) = (document.clone(), document.topology().is_board());
            let result_format = result_format.unwrap_or(format);
            if is_board != (format == Format::Pbm) || result_format != format {
                let kind = if is_board { "board" } else { "grid" };
                let comment = format!("{COMMENT_START}{kind} {result_format}");
                document.set_comments([document.comments(), &[comment]].concat());
            }
            // Its warnings are about other programs.
            save(&document, self.path, format, options).map(drop)
        };
        let fits_macrocell = || {
            lost_in_checkpoint(document, Format::Macrocell).is_none()
                && !has_embedded_table(document.rule())
        };
        let outcome = match save_as(self.format) {
            // Reading goes by the content, so the run can be resumed all the same.
            Err(error) if needs_macrocell(self.format, &error) && fits_macrocell() => {
                let (path, format) = (self.path.display(), self.format);
                warn(format_args!("{path} is macrocell, as the pattern is too large for {format}"));
                save_as(Format::Macrocell)
            }
            outcome => outcome,
        };
        outcome.map_err(|error| Failure::from(error).about(self.path.display()))
    }
}

/// Refuses a checkpoint that cannot have come from a run with this `--rule` and `--edges`.
fn check_options(document: &Document, input: &InputArgs) -> Outcome {
    let (rule, topology) = (document.rule(), document.topology());
    let mut is_same = match input.edges {
        None => true,
        Some(Edges::Open) => *topology == Topology::PLANE,
        edges => topology.is_board() && topology.edges() == edges,
    };
    // The name of a table that came with the pattern leads nowhere, or to another rule.
    if !has_embedded_table(rule)
        && let Some((wanted, grid)) = input.given_rule(&input.reader())?
    {
        let keeps_board = topology.is_board() && grid == Topology::PLANE;
        let is_same_grid = grid.to_string() == topology.to_string();
        is_same &= wanted == *rule && (input.edges.is_some() || keeps_board || is_same_grid);
    }
    if is_same {
        return Ok(());
    }
    Err(Failure::usage(format_args!(
        "it is under {rule}{topology}, which is not what --rule and --edges ask for"
    )))
}
