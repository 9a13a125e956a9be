use crate::session::Session;
use lidka::{Document, Int};
use nix::sys::signal::Signal;
use std::os::unix::process::ExitStatusExt;

fn paused(file: &str) -> Session {
    Session::start("in --paused", file, &[("NO_COLOR", "1")])
}

fn shows(screen: &vt100::Screen, column: u16, row: u16, text: &str) -> bool {
    screen.contents_between(row, column - 1, row, column + 9).trim_end() == format!(" {text}")
}

/// A mouse report, with columns and rows counted from 0.
fn mouse(button: u8, column: u16, row: u16, is_release: bool) -> String {
    format!("\x1b[<{button};{};{}{}", column + 1, row + 1, if is_release { 'm' } else { 'M' })
}

#[test]
fn steps_forward_and_back() {
    let mut session = paused("2o!");
    session.expect("generation 0   population 2").expect("B3/S23").expect("████");
    session.press("n").expect("generation 1   population 0");
    session.press("b").expect("generation 0   population 2").expect("████");
    session.press("b").expect("no way back before generation 0");
    assert!(session.press("q").finish().success());
}

#[test]
fn goes_to_any_generation_and_saves_it() {
    let mut session = paused("b2o$2o$bo!");
    session.press("g2^100\r").expect("generation 1.267e30   population 116");
    session.press("sfar.mc\r").expect("saved generation 1.267e30 to far.mc");
    let saved = std::fs::read_to_string(session.folder.path().join("far.mc")).unwrap();
    let saved: Document = saved.parse().unwrap();
    assert_eq!(
        (saved.generation(), saved.pattern().population()),
        (&(Int::from(1) << 100), 116.into())
    );
    session.press("g3\r").expect("generation 3   population 9");
    session.press("gsoon\r").expect("not a whole number");
    session.press("sin\r").expect("Replace in?").press("nr").expect("generation 0 ");
    assert_eq!(std::fs::read(session.folder.path().join("in")).unwrap(), b"b2o$2o$bo!");
}

#[test]
fn plays_a_soup_and_speeds_up_to_leaps() {
    let mut session = Session::start("", "", &[]);
    session.expect("Random soup").expect("playing");
    session.wait_until(|screen| !screen.contents().contains("generation 0 "));
    session.press("+").expect("speed 32/s").press("--").expect("speed 8/s");
    session.press(" ").expect("paused").press("?").expect("go to a generation");

    let mut session = paused("bo$2bo$3o!");
    session.press(">>>>+n").expect("generation 1,099,511,627,776   population 5").expect("██");
}

#[test]
fn keys_answer_during_an_endless_step() {
    let soup = crate::lidka(".".as_ref(), "soup 64x64 --seed 1 --rule B34/S34:T256,256").1;
    let mut session = paused(&soup);
    session.press("g1e30\r").expect("Going to generation 1.000e30");
    session.press("?").expect("play or pause").press("x ").expect("paused");
    session.press("g1e30\r").expect("Going to");
    assert!(session.press("q").finish().success());
}

#[test]
fn pans_zooms_and_edits_by_keys_and_mouse() {
    let mut session = paused("2o!");
    session.wait_until(|screen| shows(screen, 48, 15, "████"));
    session.press("\x1b[C").wait_until(|screen| shows(screen, 42, 15, "████"));
    let drag = [mouse(0, 9, 9, false), mouse(32, 12, 11, false), mouse(0, 12, 11, true)];
    session.press(&drag.concat()).wait_until(|screen| shows(screen, 45, 17, "████"));
    let click = [mouse(0, 49, 17, false), mouse(0, 49, 17, true)].concat();
    session.press(&click).expect("population 3").wait_until(|s| shows(s, 45, 17, "██████"));
    session.press("nn").expect("generation 2   population 3");
    session.press("r").expect("generation 0   population 3");
    session.press(&mouse(64, 49, 15, false)).expect("zoom 4:1").press("[[[[").expect("zoom 1:4");
    session.press("f").expect("zoom 2:1");
    session.press("ejj l ").expect("population 5").press(" ").expect("population 4");
}

#[test]
fn keys_that_need_alt_gr_work() {
    // This protocol of terminals can say Ctrl+Alt, which is how Windows reports AltGr.
    let alt_gr = |key: char| format!("\x1b[{};7u", u32::from(key));
    let mut session = paused("2o!");
    session.expect("zoom 2:1").press(&alt_gr(']')).expect("zoom 4:1");
    session.press(&alt_gr('[')).expect("zoom 2:1");
    session.press(&alt_gr('q')).press("sa").press(&alt_gr('\\')).press("b").expect("a\\b");
}

#[test]
fn undoes_and_redoes_edits_and_running() {
    let mut session = paused("2o!");
    session.press("el e").expect("population 3").press("n").expect("generation 1   population 3");
    session.press("u").expect("undid running").expect("generation 0   population 3");
    session.press("u").expect("undid drawing").expect("population 2");
    session.press("u").expect("nothing to undo");
    session.press("U\x12").expect("redid running").expect("generation 1   population 3");
}

#[test]
fn follows_resizes_down_to_nothing() {
    let mut session = paused("2o!");
    session.press("?").expect("quit");
    for (columns, rows) in [(2, 2), (9, 3), (120, 41)] {
        session.resize(columns, rows);
        session.wait_until(|screen| screen.cell(rows - 1, 1).unwrap().contents() == "p");
    }
    session.press("x").wait_until(|screen| shows(screen, 58, 20, "████"));
}

#[test]
fn colours_follow_the_environment() {
    let background = |environment: &[(&str, &str)]| {
        let session = Session::start("glider", "", environment);
        session.screen().cell(3, 3).unwrap().bgcolor()
    };
    assert!(matches!(background(&[("COLORTERM", "truecolor")]), vt100::Color::Rgb(..)));
    assert!(matches!(background(&[("COLORTERM", "")]), vt100::Color::Idx(_)));
    let session = Session::start("glider", "", &[("COLORTERM", "truecolor"), ("NO_COLOR", "1")]);
    let output = String::from_utf8_lossy(&session.bytes);
    assert!(!output.contains("38;") && !output.contains("48;"));
}

#[test]
fn control_characters_in_a_file_never_reach_the_terminal() {
    let mut session =
        paused("#N a\x1b]0;title\x07name\n#C a\u{9b}2J\x1b[5mcomment\nx = 1, y = 1\no!");
    session.expect("name").press("?").expect("comment");
    let output = String::from_utf8_lossy(&session.bytes);
    assert!(["\x1b]", "\x07", "\u{9b}", "\x1b[5m"].iter().all(|code| !output.contains(code)));
}

#[test]
fn the_terminal_is_restored_after_signals() {
    assert_eq!(paused("o!").press("\x03").finish().code(), Some(130));
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        let mut session = Session::start("acorn -g 1e100 --engine tiles", "", &[]);
        session.signal(signal);
        let status = session.finish();
        assert_eq!(
            status.code().or(status.signal().map(|signal| 128 + signal)),
            Some(128 + signal as i32)
        );
    }
}

#[test]
fn refuses_to_run_without_a_terminal() {
    let (code, _, errors) = crate::lidka(".".as_ref(), "view glider");
    assert!(code == 2 && errors.contains("needs a terminal"), "{errors}");
}
