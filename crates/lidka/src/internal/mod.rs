//! What the project's own front ends need and no other program should use.
//!
//! Nothing here is public interface. It may change in any release, so those depend on an exact
//! version of the library.

mod board_rules;
mod edit;

pub use crate::analysis::apgcode_of_name;
#[cfg(not(target_family = "wasm"))]
pub use crate::analysis::search::keeper::{CensusKeeper, Notice, read_census};
pub use crate::analysis::search::request::{
    OwnPatterns, SearchRequest, continued_census, soup_area, soup_settings,
};
pub use crate::analysis::search::search_in_rounds;
pub use crate::error::{io_source, printable};
#[cfg(not(target_family = "wasm"))]
pub use crate::format::atomic::{
    check_write_access, copy_access,
    spare::{is_held_open, spare_name},
    windows::is_windows_device,
};
pub use crate::format::bands::pbm::{PbmHeader, write_pbm_header};
pub use crate::format::bands::{read::read_in_bands, write::write_rle_in_bands};
pub use crate::format::{board_as_grid, is_gzip_path, lost_in_checkpoint, with_gzip};
pub use crate::json::{json_integer, json_line, json_object, json_value};

pub use board_rules::{BoardRules, rule_of_table};
pub use edit::{Edit, edit, keeps_rule};

use crate::picture::Viewport;
use crate::{Document, Error, Options, Reader, Rect, Result, Rule, Topology, Universe};
use std::path::Path;

/// Gives `target` the name, author and comments of `source`. Both have the same rule, and `target`
/// takes that too, since it knows whether its table came with the file.
pub fn copy_notes(source: &Document, target: &mut Document) {
    (target.notes, target.rule) = (source.notes.clone(), source.rule.clone());
}

/// A reader that looks for rules in the folder of `path` first.
pub fn reader_beside(reader: &Reader, path: &Path) -> Reader {
    reader.beside(path)
}

/// The file that `path` leads to, or the zip bundle that it leads into, and a reader for its
/// content.
pub fn reader_for_path<'a>(reader: &Reader, path: &'a Path) -> (Reader, &'a Path) {
    reader.for_path(path)
}

/// The names of the patterns in a zip bundle. Any other file has none.
pub fn bundled_patterns(bytes: &[u8]) -> Vec<String> {
    crate::format::bundle::pattern_names(bytes)
}

/// A reader that takes the file of this name from a zip bundle.
pub fn reader_picking(reader: &Reader, name: Option<String>) -> Reader {
    let mut reader = reader.clone();
    reader.bundle_entry = name;
    reader
}

/// A reader that takes `rule` for a file that names none.
pub fn reader_assuming(reader: &Reader, rule: &Rule) -> Reader {
    let mut reader = reader.clone();
    reader.default_rule = Some(rule.clone());
    reader
}

/// The rule and grid that `reader` would find if a file named `text`.
///
/// # Errors
/// If that is no rule.
pub fn find_rule(reader: &Reader, text: &str) -> Result<(Rule, Topology)> {
    reader.find_rule(text)
}

/// Keeps a rule file in `reader`, and gives the rule's name. The reader finds it before any other,
/// by that name or by the stem of `file_name`, which may be empty. It replaces an earlier file of
/// the same name. RLE under the rule carries its table.
///
/// # Errors
/// If it is no valid rule file, or too large.
pub fn add_rule_file(reader: &mut Reader, file_name: &str, bytes: &[u8]) -> Result<String> {
    reader.rule_files.add(file_name, bytes)
}

/// Whether a file has a `@RULE` heading and no pattern, but for any that its description quotes.
pub fn is_rule_file(bytes: &[u8]) -> bool {
    crate::format::is_rule_file(bytes)
}

/// The name of the rule, if the error is that it is unknown and a rule file could supply it.
pub fn missing_rule(error: &Error) -> Option<&str> {
    crate::rule::missing_rule(error)
}

/// Whether, under Golly's convention for B0, stored cells are the inverse of true ones.
pub fn background_is_live(rule: &Rule, generation_is_odd: bool) -> bool {
    rule.background_is_live(generation_is_odd)
}

/// Whether the rule's cells are triangles, whose directions depend on their positions.
pub fn is_triangular(rule: &Rule) -> bool {
    rule.is_triangular()
}

/// What the rule calls a state, if it has a name for it.
pub fn state_name(rule: &Rule, state: u8) -> Option<&str> {
    rule.state_name(state)
}

/// Whether the pattern came as a picture that may have been meant as a board, and has left it.
pub fn has_outgrown_picture(universe: &Universe) -> bool {
    let picture = universe.description().bare_picture();
    picture.is_some_and(|picture| universe.bounds().is_some_and(|now| !picture.contains(&now)))
}

/// The present generation. If the engine has left no room for the copy, it may exceed the memory
/// limit, since the work would otherwise be lost. No cancel stops it.
///
/// # Errors
/// If even that is not enough.
pub fn document_to_save(universe: &Universe) -> Result<Document> {
    universe.document_to_save()
}

/// Options for writing such a copy, which may exceed the memory limit too.
pub fn options_to_save(options: &Options) -> Options {
    let budget = options.budget();
    options.clone().memory(budget.limit_bytes().max(budget.spare_bytes()) as u64)
}

/// Whether RLE under this rule carries the rule's table.
pub fn has_embedded_table(rule: &Rule) -> bool {
    rule.embedded_table().is_some()
}

/// Options under which moving a pattern into an engine or out of it stops once `is_cancelled` says
/// so. That work sends no progress reports, which are otherwise a caller's chance to raise a flag.
pub fn cancelled_by(
    options: &Options,
    is_cancelled: impl Fn() -> bool + Send + Sync + 'static,
) -> Options {
    options.cancelled_by(Some(crate::control::CancelCheck(std::sync::Arc::new(is_cancelled))))
}

/// Makes `viewport` show hexagons or squares, as `rule` needs. The middle cell stays. With
/// hexagons, [`Viewport::region`] also holds cells that are out of view.
pub fn lay_out_for(viewport: &mut Viewport, rule: &Rule) {
    viewport.lay_out_for(rule);
}

/// Whether any cell of `region` is in view.
pub fn shows_any(viewport: &Viewport, region: &Rect) -> bool {
    viewport.shows_any(region)
}

/// Whether `region` could be shown whole without zooming out.
pub fn has_room_for(viewport: &Viewport, region: &Rect) -> bool {
    viewport.has_room_for(region)
}

/// The corners of the edge around `region`, in pixels, if `viewport` shows hexagons. What lies far
/// out of view is cut off.
pub fn hexagonal_outline(viewport: &Viewport, region: &Rect) -> Option<Vec<[f64; 2]>> {
    viewport.hexagonal_outline(region)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Format, Writer};

    const SECTIONS: &str = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n";
    const CELLS: &str = "x = 2, y = 2, rule = Fade\nAB$BA!\n";

    fn rule_file(name: &str, next_state: u8) -> String {
        format!("@RULE {name}\n{SECTIONS}1,0,0,0,0,{next_state}\n")
    }

    fn assert_rle_reads_back(reader: &Reader, name: &str) {
        let text = format!("x = 3, y = 2, rule = {name}:T8,8\n3o$o!");
        let document = reader.read(text.as_bytes()).unwrap();
        let mut rle = Vec::new();
        Writer::new(Format::Rle).write(&document, &mut rle).unwrap();
        assert!(!is_rule_file(&rle), "{name}");
        let again = Reader::new().read(&rle[..]).unwrap();
        assert_eq!((&again.rule, again.pattern()), (&document.rule, document.pattern()));
    }

    #[test]
    fn a_held_file_is_found_by_stem_and_by_heading() {
        let text = rule_file("Fade", 2);
        let utf16: Vec<_> =
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for file_name in ["Dim.rule", "Dim (1).rule", "Dim.rule.txt", "Dim.rule (2).txt", ""] {
            for bytes in [text.as_bytes(), &utf16] {
                let mut reader = Reader::new();
                assert!(is_rule_file(bytes));
                assert_eq!(add_rule_file(&mut reader, file_name, bytes).unwrap(), "Fade");
                assert!(has_embedded_table(&reader.find_rule("Fade").unwrap().0));
                assert_rle_reads_back(&reader, if file_name.is_empty() { "Fade" } else { "Dim" });
            }
        }
    }

    #[test]
    fn the_latest_valid_file_wins() {
        let mut reader = Reader::new();
        for (file_name, state) in [("WireWorld.rule", 2), ("", 0), ("Other.rule", 2)] {
            let text = rule_file("WireWorld", state);
            add_rule_file(&mut reader, file_name, text.as_bytes()).unwrap();
            let faulty = rule_file("WireWorld", 3);
            let error = add_rule_file(&mut reader, file_name, faulty.as_bytes()).unwrap_err();
            assert_eq!(error.line(), Some(6));
            assert_eq!(reader.find_rule("WireWorld").unwrap().0.table_text(), Some(&*text));
        }
    }

    #[test]
    fn a_held_file_may_only_have_colours() {
        let (mut reader, text) = (Reader::new(), b"@RULE HighLife\n@COLORS\n1 9 8 7\n");
        assert!(is_rule_file(text));
        add_rule_file(&mut reader, "Dim.rule", text).unwrap();
        let (rule, _) = reader.find_rule("HighLife").unwrap();
        assert_eq!((&*rule.to_string(), rule.color(1)), ("B36/S23", Some([9, 8, 7])));
        let error = reader.find_rule("Dim").unwrap_err();
        assert_eq!(error.message(), "Dim.rule has no @TABLE or @TREE");
    }

    #[test]
    fn a_pattern_with_a_table_is_no_rule_file() {
        let table = rule_file("Fade", 2);
        let long = format!("x = 2, y = 99999, rule = Fade\n{}!\n", "AB$\n".repeat(99_999));
        let comments = "# A long description.\n".repeat(5000);
        for cells in [CELLS, &long, "[M2]\n#R Fade\n1 1 2 2 1\n"] {
            for text in [cells.into(), format!("{cells}{table}"), format!("{table}{cells}")] {
                assert!(!is_rule_file(text.as_bytes()), "{text:.200}");
            }
        }
        for text in ["", "@RULE Fade\nx = 1, y = 1\no!", &format!("```\n{table}```\n.O.\nOOO\n")] {
            assert!(!is_rule_file(text.as_bytes()), "{text}");
        }
        let quoting = format!("@RULE Fade\nTry this:\n{CELLS}{comments}{SECTIONS}");
        for text in [&quoting, &format!("{comments}{table}"), &table.repeat(2)] {
            assert!(is_rule_file(text.as_bytes()), "{text:.200}");
        }
        let mut reader = Reader::new();
        add_rule_file(&mut reader, "", quoting.as_bytes()).unwrap();
        assert_rle_reads_back(&reader, "Fade");
    }

    #[test]
    fn an_error_names_the_missing_rule() {
        for (name, is_missing) in
            [("HighLfe", true), ("Zqx'jkvw", true), ("a b/Zqxjkvw", false), ("B9/S23", false)]
        {
            let text = format!("#C A note\nx = 1, y = 1, rule = {name}:T4,4\nB!");
            let error = Reader::new().read(text.as_bytes()).unwrap_err();
            assert_eq!(error.line(), Some(2));
            assert_eq!(missing_rule(&error), is_missing.then_some(name), "{error}");
        }
    }

    #[test]
    fn gollys_rule_files_can_be_held() {
        let Some(folder) = lidka_reference::outside::golly("Rules") else { return };
        let entries = std::fs::read_dir(folder).unwrap().flatten();
        for path in entries.map(|entry| entry.path()).filter(|path| path.is_file()) {
            let (mut reader, bytes) = (Reader::new(), std::fs::read(&path).unwrap());
            assert!(is_rule_file(&bytes), "{}", path.display());
            let name = add_rule_file(&mut reader, "", &bytes).unwrap();
            if reader.find_rule(&name).is_ok() {
                assert_rle_reads_back(&reader, &name);
            }
        }
    }
}
