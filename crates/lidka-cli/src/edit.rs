//! `lidka edit`: crop, turn, move, add to and replace within a pattern, in the order given.

use crate::progress::cancellable;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use lidka::analysis::replace;
use lidka::internal::{Edit, edit, keeps_rule};
use lidka::{Document, Int, Rect, Topology, Transform};
use lidka_cli_shared::{
    Failure, InputArgs, Outcome, OutputArgs, parse_integers, parse_region, warn,
};
use std::path::{Path, PathBuf};

pub(crate) const ABOUT: &str = "Crop, turn, move, add to or replace within a pattern";

const EXAMPLES: &str = "\
Examples:
  lidka edit glider --rotate 90 --move 20,0 --add block@0,0
  lidka edit gosper-gun --add eater@34,20 -o closed.rle
  lidka edit ash.rle --replace glider= --crop -50,-50,100,100    Remove the gliders, then crop
  lidka edit marked.rle --plain                                  LifeHistory to Life

The changes are made in the order given, and each may be given several times.";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub(crate) struct EditArgs {
    #[command(flatten)]
    changes: Changes,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone)]
enum Change {
    Crop(Rect),
    Turn(Transform),
    Move([Int; 2]),
    /// With the place for its corner, unless it stays where it is.
    Add(PathBuf, Option<[Int; 2]>),
    Replace(PathBuf, Option<PathBuf>),
    Plain,
}

/// Each change with the name of its option. Derived options would lose their order.
struct Changes(Vec<(&'static str, Change)>);

const OPTIONS: [&str; 7] = ["crop", "rotate", "flip", "move", "add", "replace", "plain"];

impl clap::Args for Changes {
    fn augment_args(command: Command) -> Command {
        let turn = |names: &'static [&'static str], transforms: &'static [Transform]| {
            PossibleValuesParser::new(names).map(|name| {
                let index = names.iter().position(|known| *known == name);
                Change::Turn(transforms[index.expect("it is a possible value")])
            })
        };
        let turns =
            &[Transform::RotateClockwise, Transform::Rotate180, Transform::RotateCounterclockwise];
        let [crop, rotate, flip, moved, add, replace, plain] = OPTIONS.map(|name| {
            Arg::new(name).long(name).action(ArgAction::Append).help_heading("Changes")
        });
        command.args([
            crop.value_name("X,Y,W,H")
                .help("Keep the cells in this rectangle")
                .allow_hyphen_values(true)
                .value_parser(|text: &str| parse_region(text).map(Change::Crop)),
            rotate
                .value_name("DEGREES")
                .help("Turn clockwise; the top-left corner stays, and a grid turns as a whole")
                .value_parser(turn(&["90", "180", "270"], turns)),
            flip.value_name("AXIS")
                .help("Swap left with right (x), or top with bottom (y)")
                .value_parser(turn(&["x", "y"], &[Transform::FlipX, Transform::FlipY])),
            moved
                .value_name("DX,DY")
                .help("Move right and down")
                .allow_hyphen_values(true)
                .value_parser(|text: &str| parse_pair(text).map(Change::Move)),
            add.value_name("PATTERN@X,Y")
                .help("Add a pattern with the top-left corner of its cells here")
                .value_parser(parse_addition),
            replace
                .value_name("PART=NEW")
                .help("Replace each PART that `lidka find` lists; with no NEW, remove it")
                .value_parser(parse_replacement),
            plain
                .help("Drop History, Super and Investigator marks, and take the base rule")
                .num_args(0)
                .default_missing_value("")
                .value_parser(|_: &str| Ok::<_, String>(Change::Plain)),
        ])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Changes {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for name in OPTIONS {
            let places = matches.indices_of(name).into_iter().flatten();
            let changes = matches.get_many::<Change>(name).into_iter().flatten();
            given
                .extend(places.zip(changes).map(|(place, change)| (place, (name, change.clone()))));
        }
        given.sort_by_key(|&(place, _)| place);
        Ok(Self(given.into_iter().map(|(_, change)| change).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|changes| *self = changes)
    }
}

fn parse_pair(text: &str) -> Result<[Int; 2], String> {
    parse_integers(text).ok_or_else(|| "write two whole numbers, like 10,-5".into())
}

fn parse_addition(text: &str) -> Result<Change, String> {
    match text.rsplit_once('@').filter(|_| !Path::new(text).exists()) {
        Some(("", _)) => Err("name the pattern before the @, like block@10,-5".into()),
        Some((name, place)) => Ok(Change::Add(name.into(), Some(parse_pair(place)?))),
        None => Ok(Change::Add(text.into(), None)),
    }
}

fn parse_replacement(text: &str) -> Result<Change, String> {
    let splits = || text.match_indices('=').map(|(at, _)| (&text[..at], &text[at + 1..]));
    // The name of a file may have an `=` in it too.
    match splits().find(|(part, _)| Path::new(part).exists()).or_else(|| splits().next()) {
        Some((part, new)) if !part.is_empty() => {
            Ok(Change::Replace(part.into(), (!new.is_empty()).then(|| new.into())))
        }
        _ => Err("write two patterns, like block=beehive, or block= to remove it".into()),
    }
}

impl EditArgs {
    pub(crate) fn run(self) -> Outcome {
        self.output.check()?;
        let mut document = self.input.load()?;
        let format = self.output.format(document.format());
        for (name, change) in &self.changes.0 {
            let changed = self.apply(change, &document);
            document = changed.map_err(|failure| failure.about(format_args!("--{name}")))?;
            if !matches!(change, Change::Plain) {
                document.warnings().iter().for_each(|text| warn(format_args!("--{name}: {text}")));
            }
        }
        self.output.write(&document, format, &self.input.options())
    }

    fn apply(&self, change: &Change, document: &Document) -> Outcome<Document> {
        let options = &self.input.options();
        let change = match change {
            Change::Crop(region) => Edit::Crop(region.clone()),
            Change::Move([dx, dy]) => Edit::Move(dx.clone(), dy.clone()),
            Change::Turn(transform) => {
                if !keeps_rule(*transform, document) {
                    let rule = document.rule().to_string_with_grid(document.topology());
                    warn(format_args!(
                        "{rule} lacks that symmetry, so the pattern may run differently"
                    ));
                }
                match *document.topology() == Topology::PLANE {
                    true => Edit::TurnInPlace(*transform),
                    false => Edit::Turn(*transform),
                }
            }
            Change::Add(name, place) => {
                let mut part = self.input.load_part(name, document)?;
                let (own, other) = (document.plain(options)?, part.plain(options)?);
                if own.rule() != other.rule() {
                    let (name, own, other) = (name.display(), own.rule(), other.rule());
                    warn(format_args!("{name} is a pattern of {other}, and is added under {own}"));
                }
                if own.rule() == document.rule() {
                    part = other;
                }
                if let Some(([x, y], bounds)) = place.as_ref().zip(part.pattern().bounds()) {
                    part = edit(&part, &Edit::Move(x - bounds.x(), y - bounds.y()), options)?;
                }
                Edit::Add(part.pattern().clone())
            }
            Change::Replace(part, new) => {
                let part = self.input.load_part(part, document)?;
                let new = match new {
                    Some(name) => self.input.load_part(name, document)?,
                    None => edit(&part, &Edit::Crop(Rect::new(0, 0, 0, 0)), options)?,
                };
                return cancellable(|control| replace(&part, &new, document, options, control));
            }
            Change::Plain => return Ok(document.plain(options)?),
        };
        edit(document, &change, options).map_err(Failure::from)
    }
}
