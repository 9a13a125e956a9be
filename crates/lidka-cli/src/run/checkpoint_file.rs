//! The checkpoint of `lidka run`: an ordinary pattern file.
//!
//! RLE and macrocell make a grid of a board, PBM makes a board of a grid, and none knows the format
//! that the pattern came in. Where that would change the result, a last comment says what was, such
//! as `lidka checkpoint: board json`.

use crate::output::{check_writable, needs_macrocell, save};
use crate::{CheckpointArgs, Failure, InputArgs, Outcome, warn};
use lidka::internal::{board_as_grid, has_embedded_table, lost_in_checkpoint};
use lidka::{Document, Format, Options, Reader, Rule};
use std::path::Path;

const COMMENT_START: &str = "lidka checkpoint: ";

pub(super) struct CheckpointFile<'a> {
    pub(super) path: &'a Path,
    format: Format,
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
        arguments.check(document, self.format, &input.rule_folders())
    }

    /// The pattern as it was when it was saved, and the format that it first came in.
    pub(super) fn load(&self, input: &InputArgs) -> Outcome<(Document, Option<Format>)> {
        self.read(input).map_err(|failure| failure.about(self.path.display()))
    }

    fn read(&self, input: &InputArgs) -> Outcome<(Document, Option<Format>)> {
        // `--rule` and `--edges` did their work on the pattern, and a second time could undo it.
        let folders = input.rule_folders();
        let reader = folders.iter().fold(Reader::new().options(&input.options()), Reader::rule_dir);
        let mut document = reader.read_path(self.path)?;
        document.warnings().iter().for_each(warn);
        let wanted =
            input.rule.as_ref().and_then(|rule| Rule::parse_with_grid(rule, &folders).ok());
        let rule = document.rule();
        if let Some((wanted, _)) = wanted.filter(|(wanted, _)| wanted != rule)
            && !has_embedded_table(rule)
        {
            return Err(Failure::usage(format_args!("it is under {rule}, and --rule is {wanted}")));
        }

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
