//! A search gives the census of one process.

use crate::job::{Link, Site};
use lidka::analysis::{Census, Search, Symmetry, search};
use lidka::{Control, Options, Rule};

#[test]
fn the_census_is_the_same_on_any_number_of_ranks() {
    let mut census = Census::new(&Search::new(Rule::default(), "s", Symmetry::default()).unwrap());
    search(&mut census, 7..307, &Options::new().threads(1), &mut Control::new()).unwrap();
    let site = Site::new();
    for (ranks, link) in [(1, Link::Memory), (2, Link::Tcp), (3, Link::Memory), (4, Link::Tcp)] {
        let report = site.run(ranks, link, "search --seed s --first-soup 7 --soups 300 --json");
        assert_eq!(String::from_utf8_lossy(&report).trim_end(), census.to_json(), "{ranks} ranks");
    }
    let none = site.run(2, Link::Memory, "search --first-soup 7 --soups 0 --json");
    assert!(String::from_utf8_lossy(&none).contains(r#""first_soup":7,"next_soup":7,"#));
}

#[test]
fn ranks_go_on_from_a_census_file_and_share_a_list_of_patterns() {
    let site = Site::new();
    site.run(2, Link::Memory, "search --seed s --size 9x9 --soups 50 --census c.json");
    site.run(3, Link::Memory, "search --soups 70 --census c.json");
    let series = Search::new(Rule::default(), "s", Symmetry::default()).unwrap();
    let mut census = Census::new(&series.size(9, 9).unwrap());
    search(&mut census, 0..120, &Options::new().threads(1), &mut Control::new()).unwrap();
    assert_eq!(String::from_utf8_lossy(&site.read("c.json")).trim_end(), census.to_json());

    site.write("own.rle", "3o!\n".repeat(40));
    let report = site.run(3, Link::Memory, "search --from own.rle --json");
    assert!(String::from_utf8_lossy(&report).contains(r#""census":{"xp2_7":40}"#));
}
