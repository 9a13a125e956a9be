//! Ctrl-C and other signals, and what shows on a real terminal.

use crate::support::{Folder, PROGRAM, Run, lidka, pty};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use pty_process::blocking::{Command, Pty, open};
use std::io::{Read, Write};
use std::process::{Child, Stdio};

/// A run that cannot finish, and whose result at any generation is quick to check.
const ENDLESS: &str = "gosper-gun -g 10^15 --engine tiles --threads 1";

fn send(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id() as i32), signal).unwrap();
}

struct Terminal {
    pty: Pty,
    child: Child,
    screen: vt100::Parser,
}

impl Terminal {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let (pty, far_end) = open().unwrap();
        pty.resize(pty_process::Size::new(24, 100)).unwrap();
        let command = Command::new(&*PROGRAM).args(arguments.split(' ')).env("TERM", "xterm");
        let child = command.current_dir(folder.path("")).spawn(far_end).unwrap();
        Self { pty, child, screen: vt100::Parser::new(24, 100, 0) }
    }

    /// Takes in more output, unless the program has ended.
    fn read(&mut self) -> bool {
        let mut bytes = [0; 4096];
        let length = pty::read(&self.pty, &mut bytes);
        self.screen.process(&bytes[..length]);
        length > 0
    }

    fn wait_for(&mut self, text: &str) {
        while !self.screen.screen().contents().contains(text) {
            assert!(self.read(), "no `{text}` in: {}", self.screen.screen().contents());
        }
    }

    fn press_ctrl_c_under_the_bar(&mut self) {
        self.wait_for("% ");
        self.pty.write_all(b"\x03").unwrap();
    }

    fn end(mut self) -> (Option<i32>, String) {
        while self.read() {}
        (self.child.wait().unwrap().code(), self.screen.screen().contents())
    }
}

#[test]
fn ctrl_c_saves_the_last_finished_generation_and_names_it() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, &format!("run {ENDLESS} -o out.rle"));
    terminal.press_ctrl_c_under_the_bar();
    let (code, screen) = terminal.end();
    let generation = &folder.lidka("info out.rle --json").json()["generation"];
    let message = format!("interrupted; saved generation {generation} to out.rle");
    assert!(screen.ends_with(&message), "{screen}");
    assert_eq!(code, Some(130));
    assert_eq!(folder.read("out.rle"), lidka(&format!("run gosper-gun -g {generation}")).text());
    assert_eq!(folder.file_names(), ["out.rle"]);
}

#[test]
fn sigterm_and_sighup_save_as_ctrl_c_does_even_if_they_come_twice() {
    // If the tests run under nohup, the command would ignore SIGHUP too. A handler is not inherited.
    let always = std::sync::Arc::new(true.into());
    signal_hook::flag::register_conditional_default(Signal::SIGHUP as i32, always).unwrap();
    for (signal, expected_code) in [(Signal::SIGTERM, 143), (Signal::SIGHUP, 129)] {
        let folder = Folder::new();
        let arguments = format!("run {ENDLESS} -o out.rle --checkpoint saved.mc");
        let mut terminal = Terminal::start(&folder, &arguments);
        terminal.wait_for("% generation ");
        (0..2).for_each(|_| send(&terminal.child, signal));
        let (code, screen) = terminal.end();
        let generation = &folder.lidka("info out.rle --json").json()["generation"];
        let message = format!("interrupted; saved generation {generation} to saved.mc and out.rle");
        assert!(screen.ends_with(&message), "{screen}");
        assert_eq!(code, Some(expected_code));
        let expected = lidka(&format!("run gosper-gun -g {generation}")).text();
        assert!(folder.read("out.rle") == expected);
        assert!(folder.lidka("run saved.mc -g 0 --to rle").text() == expected);
    }
}

#[test]
fn a_run_under_nohup_outlives_sighup() {
    let folder = Folder::new();
    // On macOS, `nohup` itself refuses to run in some sessions.
    let mut command = std::process::Command::new("sh");
    command.args(["-c", r#"trap '' HUP; exec "$0" "$@""#]);
    let arguments = format!("run {ENDLESS} --checkpoint saved.mc --checkpoint-every 0");
    command.arg(&*PROGRAM).args(arguments.split(' ')).current_dir(folder.path(""));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !folder.path("saved.mc").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    send(&child, Signal::SIGHUP);
    // The exit code is that of the first signal to be heeded.
    send(&child, Signal::SIGTERM);
    Run::of(child).fails(143, &["saved generation"]);
}

#[test]
fn ctrl_c_stops_a_soup_that_would_never_end() {
    let arguments = "search --soups 10 --rule B2/S --max-population 1e12 --seed s";
    let mut terminal = Terminal::start(&Folder::new(), arguments);
    terminal.press_ctrl_c_under_the_bar();
    let (code, screen) = terminal.end();
    assert!(screen.ends_with("use --seed s --rule B2/S --first-soup 0 --soups 10"), "{screen}");
    assert_eq!(code, Some(130));
}

#[test]
fn a_signal_ends_a_series_after_a_whole_row() {
    let folder = Folder::new();
    let mut child = folder.command("info blinker -g 10^15 --step 1 --csv").spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 1000]).unwrap();
    send(&child, Signal::SIGTERM);
    let run = Run::of(child);
    assert!(run.errors.starts_with("interrupted") && run.output.ends_with('\n'), "{}", run.errors);
    assert_eq!(run.code, Some(143));
}

#[test]
fn ctrl_c_without_a_file_prints_no_result() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, &format!("info {ENDLESS}"));
    terminal.press_ctrl_c_under_the_bar();
    let (code, screen) = terminal.end();
    let generation = screen.split("interrupted at generation ").nth(1);
    assert!(generation.is_some_and(|generation| generation.parse::<u64>().is_ok()), "{screen}");
    assert_eq!(code, Some(130));
}

#[test]
fn ctrl_c_ends_a_wait_for_input() {
    let folder = Folder::new();
    let mut child = folder.command("run -o out.rle").spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    // More than a pipe holds, so the command is reading by the time this returns.
    input.write_all("bo$\n".repeat(1 << 18).as_bytes()).unwrap();
    send(&child, Signal::SIGINT);
    Run::of(child).fails(130, &[]);
    assert!(folder.file_names().is_empty());
}

#[test]
fn a_terminal_on_standard_input_gets_advice_and_no_wait() {
    let folder = Folder::new();
    let (code, screen) = Terminal::start(&folder, "run").end();
    assert!(code == Some(2) && screen.contains("lidka patterns"), "{screen}");
    assert!(screen.ends_with("end with Ctrl-D."), "{screen}");
}
