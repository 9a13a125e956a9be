//! Boards come out as they do from one process.

use crate::job::{Link, Site, advanced, succeeded, written};
use lidka::{Document, Edges, Format, Options, Reader, Rule, Soup, Topology};
use std::fs::File;

/// What `lidka soup --seed 1` gives: centred on the rule's grid, or else a board.
pub fn soup(width: u64, height: u64, rule: &str, edges: Edges) -> Document {
    let mut cells = Soup::new(width, height).seed(1).pattern(&Options::new()).unwrap();
    let (rule, mut topology) = Rule::parse_with_grid(rule, &[]).unwrap();
    if topology == Topology::PLANE {
        topology = Topology::board(width, height, edges);
    } else {
        cells = cells.translate(-(width as i64 / 2), -(height as i64 / 2)).unwrap();
    }
    let mut document = Document::new(cells, rule, topology).unwrap();
    document.set_comments(vec![format!("lidka soup {width}x{height} --density 0.5 --seed 1")]);
    document
}

#[test]
fn any_number_of_ranks_on_either_link_writes_the_same_bytes() {
    let site = Site::new();
    for (link, edges, format) in
        [(Link::Memory, Edges::Wrap, Format::Pbm), (Link::Tcp, Edges::Dead, Format::Rle)]
    {
        let expected = written(&advanced(&soup(333, 203, "B3/S23", edges), 150), format);
        for ranks in 1..=4 {
            let job =
                format!("run --soup 333x203 --seed 1 --edges {edges} -g 150 -o {ranks}.{format}");
            site.run(ranks, link, &job);
            assert!(site.read(&format!("{ranks}.{format}")) == expected, "{ranks} ranks, {link:?}");
        }
    }
}

#[test]
fn every_kind_of_two_state_rule_and_grid_agrees() {
    const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";
    const FLASHING: &str = "B0123/S12";
    let site = Site::new();
    let cases = [
        ("B2-a/S12:P91,77", Edges::Dead, (70, 51), Format::Rle, Format::Rle),
        (&format!("{BOSCO}:T90,64"), Edges::Wrap, (90, 64), Format::Rle, Format::Pbm),
        // Too few rows for four bands as thick as the rule's reach.
        (BOSCO, Edges::Dead, (200, 13), Format::Pbm, Format::Pbm),
        (&format!("{FLASHING}:P65,41"), Edges::Dead, (65, 41), Format::Rle, Format::Pbm),
        (&format!("{FLASHING}:T65,41"), Edges::Wrap, (65, 41), Format::Rle, Format::Rle),
        (FLASHING, Edges::Dead, (65, 41), Format::Pbm, Format::Rle),
        // More ranks than rows.
        ("B36/S125", Edges::Wrap, (500, 3), Format::Pbm, Format::Rle),
    ];
    for (rule, edges, (width, height), from, to) in cases {
        // An odd start, and odd steps between exchanges, try the parity of B0.
        let start = advanced(&soup(width, height, rule, edges), 1);
        site.write("start", written(&start, from));
        let start = Reader::new().read_path(site.path("start")).unwrap();
        site.run(4, Link::Memory, &format!("run start -g 10 --exchange-every 3 -o end.{to}"));
        let end = Reader::new().read_path(site.path(&format!("end.{to}"))).unwrap();
        let expected = Reader::new().read(&written(&advanced(&start, 10), to)[..]).unwrap();
        assert!(!expected.pattern().is_empty(), "{rule}");
        assert!(written(&end, to) == written(&expected, to), "{rule}");
    }
}

#[test]
fn large_rle_streams_in_and_out_in_many_bands() {
    let site = Site::new();
    let start = soup(4001, 1700, "B3/S23:T4100,1801", Edges::Wrap);
    site.write("start.rle", written(&start, Format::Rle));
    let mut job = site.command(3, Link::Tcp, "run start.rle -g 40 --threads 2 -o end.rle.gz");
    succeeded(job.output().unwrap());
    let end = Reader::new().read_path(site.path("end.rle.gz")).unwrap();
    assert!(written(&end, Format::Rle) == written(&advanced(&start, 40), Format::Rle));
}

#[test]
fn a_picture_or_soup_is_centred_on_a_larger_grid() {
    let (site, rule) = (Site::new(), "B3/S23:T9000,1101");
    site.write("start.pbm", written(&soup(8801, 1070, "B3/S23", Edges::Dead), Format::Pbm));
    let expected = written(&advanced(&soup(8801, 1070, rule, Edges::Wrap), 20), Format::Pbm);
    for start in ["start.pbm", "--soup 8801x1070 --seed 1"] {
        site.run(2, Link::Memory, &format!("run {start} --rule {rule} -g 20 -o end.pbm"));
        assert!(site.read("end.pbm") == expected, "{start}");
    }
}

#[test]
fn a_glider_from_standard_input_crosses_every_band() {
    let site = Site::new();
    site.write("glider", "x = 3, y = 3, rule = B3/S23:T40,40\nbo$2bo$3o!");
    let mut job = site.command(4, Link::Memory, "info -g 160 --json");
    let report = succeeded(job.stdin(File::open(site.path("glider")).unwrap()).output().unwrap());
    assert_eq!(
        String::from_utf8_lossy(&report).trim_end(),
        r#"{"rule":"B3/S23:T40,40","generation":160,"population":5,"bounds":{"x":-1,"y":-1,"width":3,"height":3}}"#
    );
}
