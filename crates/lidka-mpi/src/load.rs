//! Filling the bands from a soup, a PBM file or a stream.

use crate::band::{Band, generations_per_exchange};
use crate::grid::Grid;
use crate::world::{Collective, World};
use crate::{pbm, rle};
use lidka::{Document, Edges, EngineKind, Options, Pattern, Rule, Soup, Topology};
use lidka_cli_shared::{
    Failure, InputArgs, Outcome, parse_count, parse_density, parse_seed, parse_size,
};
use std::path::Path;

#[derive(clap::Args)]
pub struct LoadArgs {
    /// Start from the cells of `lidka soup WxH`, in place of a pattern
    #[arg(long, value_name = "WxH", value_parser = parse_size, help_heading = "Soup")]
    #[arg(requires = "seed", conflicts_with = "pattern")]
    soup: Option<(u64, u64)>,

    /// A number or a word
    #[arg(long, value_name = "S", requires = "soup", help_heading = "Soup")]
    seed: Option<String>,

    /// The chance that a cell is live, such as 0.3 or 30%
    #[arg(long, value_name = "P", default_value = "0.5", value_parser = parse_density)]
    #[arg(requires = "soup", help_heading = "Soup")]
    density: f64,

    #[command(flatten)]
    pub input: InputArgs,

    /// Trade rows every K generations, or as near as the bands allow [default: by the width]
    #[arg(long, value_name = "K", value_parser = parse_count, help_heading = "Resources")]
    exchange_every: Option<u64>,
}

/// A grid whose cells are on their ranks.
pub struct SharedBoard {
    pub grid: Grid,
    pub band: Band,
    pub generations_per_exchange: u64,
}

impl LoadArgs {
    /// Loads the checkpoint if there is one, and otherwise what the options name.
    pub fn load(mut self, world: &World, checkpoint: Option<&Path>) -> Collective<SharedBoard> {
        let mut reader = self.input.reader();
        if let Some(path) = checkpoint {
            reader = self.input.beside_pattern(&reader);
            (self.soup, self.input.pattern) = (None, Some(path.into()));
        }
        let engine = match self.input.engine {
            EngineKind::Auto => EngineKind::Dense,
            engine => engine,
        };
        let options = world.options(&self.input.resources).engine(engine);
        let exchange_every = self.exchange_every;
        let empty_board = |document: Option<&Document>| {
            let grid = Grid::broadcast(world, document)?;
            let generations_per_exchange = generations_per_exchange(&grid, exchange_every);
            let band =
                world.agree(Band::new(&grid, world.rank, generations_per_exchange, &options))?;
            Ok(SharedBoard { grid, band, generations_per_exchange })
        };

        if let Some(size) = self.soup {
            let mut board = empty_board(world.on_root(|| self.describe_soup(size))?.as_ref())?;
            world.agree(self.make_soup(size, &mut board, &options))?;
            return Ok(board);
        }

        let path = self.input.pattern.as_deref().unwrap_or(Path::new(""));
        let header = world.on_root(|| pbm::header(path, &reader))?.flatten();
        let header_bytes = world.broadcast(header.as_ref().map_or(0, |header| header.length_bytes));
        if header_bytes > 0 {
            let (width, height) = header.as_ref().map_or((0, 0), |header| header.size);
            let size = (world.broadcast(width), world.broadcast(height));
            let mut board = empty_board(header.as_ref().map(|header| &header.document))?;
            let read = board.grid.centred(size).and_then(|picture| {
                Ok(pbm::read_rows(path, header_bytes, picture, &mut board.band)?)
            });
            world.agree(read.map_err(|failure| failure.about(path.display())))?;
            return Ok(board);
        }

        let mut documents =
            world.is_root().then(|| rle::read(self.input, reader)).into_iter().flatten();
        let first = world.agree(documents.next().transpose())?;
        let mut board = empty_board(first.as_ref())?;
        let documents = first.map(Ok).into_iter().chain(documents);
        rle::scatter(world, documents, &mut board.grid, &mut board.band)?;
        Ok(board)
    }

    fn seed(&self) -> u64 {
        self.seed.as_deref().map_or(0, parse_seed)
    }

    fn describe_soup(&self, (width, height): (u64, u64)) -> Outcome<Document> {
        let InputArgs { rule, rule_dirs, edges, .. } = &self.input;
        let (rule, mut topology) =
            Rule::parse_with_grid(rule.as_deref().unwrap_or("B3/S23"), rule_dirs)
                .map_err(|error| Failure::from(error).about("--rule"))?;
        if topology == Topology::PLANE {
            topology = Topology::board(width, height, edges.unwrap_or(Edges::Dead));
        } else if edges.is_some() {
            return Err(Failure::usage("give a soup --edges or a grid in --rule, not both"));
        }
        let mut document = Document::new(Pattern::default(), rule, topology)?;
        let (density, seed) = (self.density, self.seed());
        let command = format!("lidka soup {width}x{height} --density {density} --seed {seed}");
        document.set_comments(vec![command]);
        Ok(document)
    }

    fn make_soup(&self, size: (u64, u64), board: &mut SharedBoard, options: &Options) -> Outcome {
        let soup = board.grid.centred(size)?;
        let whole = Soup::new(size.0, size.1).density(self.density).seed(self.seed());
        for piece in soup.within_rows_of(board.band.own).pieces() {
            let top = piece.y - soup.y;
            let rows = top as u64..top as u64 + piece.height;
            let cells = whole.clone().rows(rows).pattern(options)?;
            board.band.write(piece, &cells.translate(0, -top)?)?;
        }
        Ok(())
    }
}
