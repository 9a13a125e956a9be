//! `lidka objects` and `lidka find`.

use crate::support::{Folder, lidka, piped};
use serde_json::json;

#[test]
fn objects_lists_the_acorns_gliders_at_any_time() {
    let all = lidka("objects acorn -g 1e12 --json").json();
    let all = all["objects"].as_array().unwrap();
    let gliders: Vec<_> = all.iter().filter(|object| object["name"] == "glider").collect();
    assert_eq!(gliders.len(), 13);
    assert!(gliders.iter().all(|it| it["x"].as_i64().unwrap().abs() > 249_999_990_000));
    assert!(all.iter().all(|it| it["lane"].is_i64() == (it["apgcode"] == "xq4_153")));
    assert_eq!(piped("o!", "objects -g 1").text(), "No objects.\n");
    assert_eq!(piped("o!", "objects -g 1 --json").json(), json!({"objects": []}));
}

#[test]
fn what_cannot_be_taken_apart_is_refused_with_the_cause() {
    lidka("objects gosper-gun -g 2^40").fails(3, &["183251938004 cells", "crop it"]);
    piped("o!", "objects --rule B12345678/S012345678 -g 1100").fails(3, &["fills 2201x2201"]);
    lidka("objects gosper-gun -g 1e7 --memory 2M").fails(3, &["memory"]);
}

#[test]
fn find_takes_a_name_a_code_or_a_file() {
    let folder = Folder::new();
    folder.write("part.cells", "OO\r\nOO\r\n");
    let place = |x, y| json!({"x": x, "y": y, "orientation": "identity", "phase": 0});
    for part in ["block", "xs4_33", "part.cells"] {
        let found = folder.lidka(&format!("find {part} gosper-gun --json")).json();
        assert_eq!(found, json!({"matches": [place(34, 2), place(0, 4)]}), "{part}");
    }
    assert_eq!(lidka("find boat r-pentomino -g 1103").text().lines().count(), 2);
    assert_eq!(piped("3o!", "find block").text(), "No matches.\n");
    folder.write("empty.rle", "x = 0, y = 0\n!");
    folder.lidka("find empty.rle glider").fails(1, &["empty.rle", "no live cells"]);
    lidka("find absent.rle glider").fails(1, &["absent.rle"]);
}
