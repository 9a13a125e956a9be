//! Famous patterns, by name.

/// A pattern that [`Reader::read_name`](super::Reader::read_name) knows.
#[derive(Debug)]
pub struct Builtin {
    name: &'static str,
    title: &'static str,
    discoverer: &'static str,
    /// 0 if unknown.
    year: u16,
    description: &'static str,
    body: &'static str,
}

impl Builtin {
    /// The name to ask for it by, such as `gosper-gun`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it is called in prose, such as `Gosper glider gun`.
    pub fn title(&self) -> &'static str {
        self.title
    }

    /// Who found it.
    pub fn discoverer(&self) -> &'static str {
        self.discoverer
    }

    /// When it was found, if that is known.
    pub fn year(&self) -> Option<u16> {
        (self.year != 0).then_some(self.year)
    }

    /// What it does, in a few words.
    pub fn description(&self) -> &'static str {
        self.description
    }

    pub(super) fn to_rle(&self) -> String {
        let Self { title, discoverer, description, body, .. } = self;
        format!("#N {title}\n#O {discoverer}\n#C {description}\n{body}")
    }
}

/// The built-in patterns, all for B3/S23, from the simplest kinds to the most elaborate.
pub fn builtins() -> &'static [Builtin] {
    BUILTINS
}

/// Letter case, spaces and punctuation do not matter, and the title will do too.
pub(super) fn find(name: &str) -> Option<&'static Builtin> {
    fn key(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b" -_".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    BUILTINS
        .iter()
        .find(|builtin| key(builtin.name).eq(key(name)) || key(builtin.title).eq(key(name)))
}

macro_rules! table {
    ($($name:literal, $title:literal, $discoverer:literal, $year:literal, $description:literal, $body:literal;)*) => {
        &[$(Builtin {
            name: $name,
            title: $title,
            discoverer: $discoverer,
            year: $year,
            description: $description,
            body: $body,
        }),*]
    };
}

static BUILTINS: &[Builtin] = table! {
    "block", "Block", "John Conway", 0, "still life", "2o$2o!";
    "beehive", "Beehive", "John Conway", 0, "still life", "b2o$o2bo$b2o!";
    "eater", "Eater 1", "Bill Gosper's group", 1971, "still life that destroys gliders",
        "2o$obo$2bo$2b2o!";
    "blinker", "Blinker", "John Conway", 1970, "oscillator, period 2", "3o!";
    "toad", "Toad", "Simon Norton", 1970, "oscillator, period 2", "b3o$3o!";
    "beacon", "Beacon", "John Conway", 1970, "oscillator, period 2", "2o$o$3bo$2b2o!";
    "pulsar", "Pulsar", "John Conway", 1970, "oscillator, period 3",
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$\
         o4bobo4bo2$2b3o3b3o!";
    "pentadecathlon", "Pentadecathlon", "John Conway", 1970, "oscillator, period 15",
        "2bo4bo$2ob4ob2o$2bo4bo!";
    "queen-bee-shuttle", "Queen bee shuttle", "Bill Gosper", 1970, "oscillator, period 30",
        "9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo!";
    "glider", "Glider", "Richard K. Guy", 1970, "spaceship, c/4 diagonal", "bo$2bo$3o!";
    "lwss", "Lightweight spaceship", "John Conway", 1970, "spaceship, c/2",
        "bo2bo$o$o3bo$4o!";
    "mwss", "Middleweight spaceship", "John Conway", 1970, "spaceship, c/2",
        "3bo$bo3bo$o$o4bo$5o!";
    "hwss", "Heavyweight spaceship", "John Conway", 1970, "spaceship, c/2",
        "3b2o$bo4bo$o$o5bo$6o!";
    "loafer", "Loafer", "Josh Ball", 2013, "spaceship, c/7",
        "b2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o!";
    "copperhead", "Copperhead", "zdr", 2016, "spaceship, c/10",
        "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o!";
    "r-pentomino", "R-pentomino", "John Conway", 0, "settles at generation 1,103",
        "b2o$2o$bo!";
    "diehard", "Die hard", "unknown", 0, "vanishes at generation 130", "6bo$2o$bo3b3o!";
    "acorn", "Acorn", "Charles Corderman", 0, "settles at generation 5,206",
        "bo$3bo$2o2b3o!";
    "rabbits", "Rabbits", "Andrew Trevorrow", 1986, "settles at generation 17,331",
        "o3b3o$3o2bo$bo!";
    "lidka", "Lidka", "Andrzej Okrasinski and David Bell", 2005, "settles at generation 29,055",
        "bo$obo$bo8$8bo$6bobo$5b2obo2$4b3o!";
    "gosper-gun", "Gosper glider gun", "Bill Gosper", 1970, "fires a glider every 30 generations",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$\
         10bo5bo7bo$11bo3bo$12b2o!";
    "simkin-gun", "Simkin glider gun", "Michael Simkin", 2015,
        "fires a glider every 120 generations",
        "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$\
         21b3o$23bo!";
    "infinite-growth", "10-cell infinite growth", "Paul Callahan", 1997,
        "becomes a switch engine that lays blocks for ever", "6bo$4bob2o$4bobo$4bo$2bo$obo!";
};
