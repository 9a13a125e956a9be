//! Checkpoints, and results that are saved although the run could not end as it was asked to.

use crate::support::{Folder, lidka, piped};

const DRIFTER: &str = "x = 2, y = 1, rule = Maze\n2o!\n@RULE Maze\n@TABLE\nn_states:2\n\
                       neighborhood:vonNeumann\nsymmetries:none\n0,1,0,0,0,1\n1,0,0,0,0,0\n";

fn folder_with_inputs() -> Folder {
    let folder = Folder::new();
    folder.write("board.json", lidka("soup 23x17 --seed 1 --to json").text());
    folder.write("soup.rle", lidka("soup 23x17 --seed 2").text());
    folder.write("named.rle", "#N Mine\n#O Me\n#C A note.\n#CXRLE Pos=-9,70 Gen=3\nb2o$2o$bo!");
    folder.write("table.rle", DRIFTER);
    folder
}

#[test]
fn a_run_in_three_parts_gives_the_bytes_of_a_run_in_one() {
    let cases = [
        ("named.rle", "mc rle rle.gz"),
        ("board.json", "mc rle pbm"),
        ("board.json --edges wrap", "mc rle pbm"),
        ("board.json --rule B3/S23:T30,20", "mc rle pbm"),
        ("board.json --rule B3/S23:P30,20", "mc rle pbm"),
        ("soup.rle --rule B3/S23:T31,20 --edges dead", "mc rle pbm"),
        ("board.json --edges open --to life106", "mc rle"),
        ("board.json --rule B0123/S01234", "pbm"),
        ("board.json --rule B2/S345/4", "mc rle"),
        ("soup.rle --edges dead", "mc rle pbm"),
        ("soup.rle --rule B03/S23", "mc rle"),
        ("soup.rle --rule B3/S23:T31,20", "mc rle pbm"),
        ("soup.rle --rule B36/S23:K31*,20", "mc rle"),
        ("soup.rle --rule B3/S23:T0,20", "mc rle"),
        ("soup.rle --rule Bosco", "mc rle"),
        ("soup.rle --rule WireWorld", "mc rle"),
        ("table.rle", "rle"),
    ];
    for (start, extensions) in cases {
        let folder = folder_with_inputs();
        let whole = folder.lidka(&format!("run {start} --until 40")).text();
        for extension in extensions.split(' ') {
            let part = |end| {
                let checkpoint = format!("--checkpoint saved.{extension} --resume");
                folder.lidka(&format!("run {start} --until {end} {checkpoint}")).text()
            };
            assert_ne!(part(7), part(20), "{start}");
            assert_eq!(part(40), whole, "{start} through {extension}");
            assert_eq!(part(40), whole, "{start} through {extension}, once more");
        }
    }
}

#[test]
fn a_killed_run_resumes_from_its_checkpoint() {
    for (start, extension) in [
        ("gosper-gun --engine tiles", "mc"),
        ("gosper-gun --engine tiles", "rle"),
        ("board.json --rule B34/S34 --edges wrap", "pbm"),
    ] {
        let folder = Folder::new();
        folder.write("board.json", lidka("soup 200x200 --seed 1 --to json").text());
        let name = format!("saved.{extension}");
        let command = format!("run {start} --checkpoint {name} --checkpoint-every 0 --resume");
        let mut child = folder.command(&format!("{command} --until 1e15")).spawn().unwrap();
        while !folder.path(&name).exists() {
            assert!(child.try_wait().unwrap().is_none(), "{start} ended by itself");
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        child.kill().unwrap();
        child.wait().unwrap();

        let saved = folder.lidka(&format!("info {name} --json")).json()["generation"].clone();
        let end = saved.as_u64().filter(|&saved| saved > 0).unwrap() + 100;
        let whole = folder.lidka(&format!("run {start} -g {end}")).text();
        // The cells can only come from the checkpoint now.
        folder.write("board.json", "gone");
        assert!(folder.lidka(&format!("{command} --until {end}")).text() == whole, "{start}");
    }
}

#[test]
fn a_checkpoint_that_would_lose_something_is_refused_before_the_run() {
    let folder = folder_with_inputs();
    let before = folder.file_names();
    for (arguments, code, cause) in [
        ("soup.rle --checkpoint c.pbm", 2, "cannot record"),
        ("soup.rle --checkpoint c.cells", 2, "cannot record"),
        ("soup.rle --checkpoint c.json", 2, "cannot record"),
        ("soup.rle --checkpoint c.dat", 2, "must end in .mc, .rle or .pbm"),
        ("soup.rle --checkpoint absent/c.mc", 1, "no such folder"),
        ("board.json --rule B2/S/4 --checkpoint c.pbm", 2, "keep it as .mc"),
        ("board.json --rule B0123/S01234 --checkpoint c.rle", 2, "keep it as .pbm"),
        ("soup.rle --checkpoint c.rle -o c.rle --to csv", 2, "would replace the checkpoint"),
        ("table.rle --checkpoint c.mc", 2, "cannot hold the table"),
    ] {
        folder.lidka(&format!("run {arguments} -g 10^30")).fails(code, &[cause]);
    }
    assert_eq!(folder.file_names(), before);
}

#[test]
fn resuming_never_starts_afresh_or_goes_back_in_silence() {
    let folder = Folder::new();
    let resume = "run acorn --checkpoint c.mc --resume";
    folder.lidka(resume).fails(2, &["--until"]);
    folder.lidka(&format!("{resume} --until 50")).text();
    folder.lidka(&format!("{resume} --until 49")).fails(1, &["generation 50, is already past"]);
    for other in ["--rule B36/S23", "--rule B3/S23:T20,20", "--edges wrap"] {
        folder.lidka(&format!("{resume} --until 60 {other}")).fails(2, &["c.mc", "under B3/S23,"]);
    }
    folder.lidka(&format!("{resume} --until 60 --rule Lfe")).fails(1, &["unknown rule"]);
    assert!(folder.lidka(&format!("{resume} --until 50")).errors.contains("from generation 50"));
    folder.write("c.mc", "[M2]\n4 1 2 3 4\n");
    folder.lidka(&format!("{resume} --until 60")).fails(1, &["c.mc: line 2"]);
    assert_eq!(folder.read("c.mc"), "[M2]\n4 1 2 3 4\n");
}

#[test]
fn the_memory_limit_saves_the_last_whole_generation() {
    for (engine, rule) in [
        ("auto", "B34/S234"),
        ("tiles", "B2/S"),
        ("hashlife", "B34/S234"),
        ("auto", "B2/S2345/200"),
    ] {
        let folder = Folder::new();
        folder.write("soup.rle", lidka("soup 100x100 --seed 1").text());
        let start = format!("soup.rle --rule {rule}");
        let run =
            folder.lidka(&format!("run {start} -g 1e9 --engine {engine} --memory 1M -o o.rle"));
        let generation = &folder.lidka("info o.rle --json").json()["generation"];
        assert!(generation.as_u64() > Some(100), "{engine}: {generation}");
        run.fails(3, &["--memory", &format!("saved generation {generation} to o.rle")]);
        assert!(
            folder.read("o.rle") == folder.lidka(&format!("run {start} -g {generation}")).text()
        );
    }
}

#[test]
fn saving_a_crowded_board_as_macrocell_may_take_more_than_the_memory_limit() {
    let folder = Folder::new();
    folder.lidka("soup 2000x2000 --seed 1 -o soup.pbm").text();
    let run = "run soup.pbm --rule B2/S --edges wrap -g 10";
    folder.lidka(&format!("{run} --memory 2M --to mc")).fails(3, &["--memory"]);
    folder.lidka(&format!("{run} --memory 2M --checkpoint saved.mc -o end.mc")).text();
    let expected = folder.lidka(&format!("{run} --to mc")).text();
    assert!(folder.read("end.mc") == expected);
    assert_eq!(folder.lidka("info saved.mc --json").json()["generation"], 10);
}

#[test]
fn a_result_too_large_for_its_format_is_saved_as_macrocell_under_a_free_name() {
    let folder = Folder::new();
    let expected = lidka("run gosper-gun -g 2^60 --to mc").text();
    folder.write("far.rle", "old");
    for (name, spare) in
        [("far.rle", "far.mc"), ("far.rle.gz", "far-2.mc"), ("far.cells", "far-3.mc")]
    {
        let saved = format!("saved generation {} to {spare}", 1u64 << 60);
        folder.lidka(&format!("run gosper-gun -g 2^60 -o {name}")).fails(3, &[name, &saved]);
        assert_eq!(folder.read(spare), expected);
    }
    assert_eq!(folder.read("far.rle"), "old");
    assert_eq!(folder.file_names(), ["far-2.mc", "far-3.mc", "far.mc", "far.rle"]);
}

#[test]
fn an_rle_checkpoint_that_has_grown_too_large_still_resumes() {
    let folder = Folder::new();
    let resume = "run gosper-gun --checkpoint c.rle --resume --to mc --until";
    assert!(folder.lidka(&format!("{resume} 2^60")).errors.contains("c.rle is macrocell"));
    let end = folder.lidka(&format!("{resume} 2^61")).text();
    assert_eq!(end, lidka("run gosper-gun -g 2^61 --to mc").text());
}

#[test]
fn the_largest_generation_that_can_be_asked_for_can_be_read_back() {
    for format in ["rle", "mc"] {
        let saved = lidka(&format!("run block -g 99e9999 --to {format}")).text();
        let generation = piped(&saved, "info --json").json()["generation"].to_string();
        assert!(generation == format!("99{}", "0".repeat(9999)));
    }
}
