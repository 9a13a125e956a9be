//! An error ends the job with one message, and a killed job resumes.

use crate::boards::soup;
use crate::job::{Link, Site, add_ranks, advanced, written};
use lidka::{Edges, Format, Reader};
use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

const DRIFTER: &str = "x = 1, y = 1, rule = Drift:T9,9\no!\n";
const DRIFT: &str = "@RULE Drift\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n\
                     0,1,0,0,0,1\n1,0,0,0,0,0\n";

fn assert_fails(mut job: Command, code: i32, message: &str) {
    let output = job.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(code), "{errors}");
    assert_eq!(errors.matches("error: ").count(), 1, "{errors}");
    assert!(errors.contains(message), "{errors}");
}

/// Three ranks, each of which notes its process id and then becomes the program.
fn job_with_known_ids(site: &Site, link: Link, arguments: &str) -> Command {
    let mut job = site.launcher(link);
    job.args(["-np", "3", "sh", "-c", r#"echo $$ >$OMPI_COMM_WORLD_RANK.pid; exec "$@""#, "sh"]);
    job.arg(env!("CARGO_BIN_EXE_lidka-mpi")).args(arguments.split(' '));
    job
}

fn send(site: &Site, signal: &str, rank: usize) {
    let id = String::from_utf8(site.read(&format!("{rank}.pid"))).unwrap();
    let kill = Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, signal, id.trim()]).status();
    assert!(kill.unwrap().success());
}

#[test]
fn bad_input_gives_one_message_and_keeps_the_old_file() {
    let site = Site::new();
    site.write("short.pbm", "P4\n16 9\nabcdefg");
    // The fault comes after some bands have gone to their ranks.
    let mut late = written(&soup(2048, 1200, "B3/S23:T2048,1200", Edges::Wrap), Format::Rle);
    late.splice(late.len() - 2.., *b"\n?");
    let lines = late.split(|&byte| byte == b'\n').count();
    site.write("late.rle", late);
    site.write("table.rle", format!("{DRIFTER}{DRIFT}"));
    fs::create_dir(site.path("stale")).unwrap();
    site.write("stale/Drift.rule", DRIFT.replace("0,1,0,0,0,1", "0,0,1,0,0,1"));
    site.write("old.pbm", "old");
    let cases = [
        ("absent.rle", 1, "absent.rle: no such file"),
        ("short.pbm", 1, "it has 3 of its 9 rows"),
        ("late.rle", 1, &format!("late.rle: line {lines}, column 1")),
        ("glider", 1, "on the unbounded plane"),
        ("glider --rule B3/S23/4:T9,9", 1, "two-state"),
        ("glider --rule B03/S23:P9,9 --checkpoint c.pbm", 2, "checkpoint cannot record"),
        ("table.rle --checkpoint c.pbm", 2, "cannot hold the table"),
        ("table.rle --checkpoint stale/c.pbm", 2, "beside the checkpoint differs"),
        ("glider --checkpoint absent/c.pbm", 1, "cannot write absent/c.pbm"),
        ("--soup 9x9", 2, "--seed"),
        ("glider --to json", 2, "possible values: rle, pbm"),
    ];
    for (start, code, message) in cases {
        assert_fails(
            site.command(3, Link::Memory, &format!("run {start} -o old.pbm")),
            code,
            message,
        );
        assert_eq!(site.read("old.pbm"), b"old");
        assert!(!site.path("old.pbm.partial").exists());
    }
}

#[test]
fn a_table_that_came_with_the_pattern_is_never_lost_silently() {
    let site = Site::new();
    site.write("table.rle", format!("{DRIFTER}{DRIFT}"));
    let start = Reader::new().read_path(site.path("table.rle")).unwrap();
    site.run(2, Link::Memory, "run table.rle -g 3 -o table.rle");
    assert!(site.read("table.rle").ends_with(DRIFT.as_bytes()));
    assert!(site.read("table.rle") == written(&advanced(&start, 3), Format::Rle));

    let output = site.command(2, Link::Memory, "run table.rle -o end.pbm").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("does not hold the table"));
}

#[test]
fn an_error_on_one_rank_alone_ends_the_job() {
    let site = Site::new();
    fs::create_dir(site.path("elsewhere")).unwrap();
    let arguments = "run --soup 2048x2048 --seed 1 -g 1e9 -o end.pbm";

    let mut job = site.command(2, Link::Tcp, arguments);
    add_ranks(job.arg(":"), 1, &format!("{arguments} --memory 10k"));
    assert_fails(job, 3, "error: rank 2: ");

    let mut job = site.command(2, Link::Memory, arguments);
    add_ranks(job.args([":", "-wdir", "elsewhere"]), 1, arguments);
    assert_fails(job, 1, "rank 2: cannot write end.pbm: its folder must be shared");
}

#[test]
fn a_job_killed_during_a_checkpoint_resumes_on_other_ranks() {
    const START: &str =
        "run --soup 1024x512 --seed 1 --rule B3/S23:T1024,512 --checkpoint saved.pbm";
    let start = soup(1024, 512, "B3/S23:T1024,512", Edges::Wrap);
    for (link, victim, later_ranks) in [(Link::Memory, 0, 2), (Link::Tcp, 2, 4)] {
        let site = Site::new();
        let mut job = job_with_known_ids(&site, link, START);
        job.args(
            "--checkpoint-every 0 --exchange-every 7 --until 1e9 --resume -o end.pbm".split(' '),
        );
        let mut job = job.stderr(Stdio::null()).spawn().unwrap();
        while !(site.path("saved.pbm").exists() && site.path("saved.pbm.partial").exists()) {
            assert!(job.try_wait().unwrap().is_none(), "the job ended by itself");
            std::thread::sleep(Duration::from_micros(200));
        }
        send(&site, "KILL", victim);
        assert!(!job.wait().unwrap().success());
        assert!(!site.path("end.pbm").exists());

        let saved = Reader::new().read_path(site.path("saved.pbm")).unwrap();
        let generation = u64::try_from(saved.generation()).unwrap();
        assert!(generation > 0);
        assert!(site.read("saved.pbm") == written(&advanced(&start, generation), Format::Pbm));

        // Another seed shows that the cells come from the checkpoint.
        let (end, again) = (generation + 100, START.replace("--seed 1", "--seed 2"));
        site.run(later_ranks, link, &format!("{again} --until {end} --resume -o end.pbm"));
        assert!(site.read("end.pbm") == written(&advanced(&start, end), Format::Pbm));
    }
}

#[test]
fn sigterm_to_any_rank_saves_the_last_whole_generation() {
    let arguments = "run --soup 1024x512 --seed 1 --rule B3/S23:T1024,512 -g 1e9 -o end.rle \
                     --checkpoint saved.pbm --checkpoint-every 0.1 --exchange-every 7";
    let start = soup(1024, 512, "B3/S23:T1024,512", Edges::Wrap);
    for (link, ranks) in [(Link::Memory, &[0, 1, 2][..]), (Link::Tcp, &[1])] {
        let site = Site::new();
        let mut job = job_with_known_ids(&site, link, arguments);
        let mut job = job.stderr(Stdio::piped()).spawn().unwrap();
        while !site.path("saved.pbm").exists() {
            assert!(job.try_wait().unwrap().is_none(), "the job ended by itself");
            std::thread::sleep(Duration::from_millis(2));
        }
        // While one rank is held, none can end before its signal has been sent.
        send(&site, "STOP", 0);
        ranks.iter().for_each(|&rank| send(&site, "TERM", rank));
        send(&site, "CONT", 0);
        let output = job.wait_with_output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(143), "{errors}");

        let saved = Reader::new().read_path(site.path("saved.pbm")).unwrap();
        let generation = u64::try_from(saved.generation()).unwrap();
        let message = format!("saved generation {generation} to saved.pbm and end.rle");
        assert_eq!(errors.matches(&message).count(), 1, "{errors}");
        let expected = advanced(&start, generation);
        assert!(site.read("saved.pbm") == written(&expected, Format::Pbm));
        assert!(site.read("end.rle") == written(&expected, Format::Rle));
    }
}
