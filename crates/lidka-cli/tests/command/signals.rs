//! Ctrl-C, and what shows on a real terminal.

use crate::support::{Folder, PROGRAM, Run, lidka};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use pty_process::blocking::{Command, Pty, open};
use std::io::{Read, Write};
use std::process::Child;

/// A run that cannot finish, and whose result at any generation is quick to check.
const ENDLESS: &str = "gosper-gun -g 10^15 --engine tiles --threads 1";

struct Terminal {
    pty: Pty,
    child: Child,
    screen: vt100::Parser,
}

impl Terminal {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let (pty, far_end) = open().unwrap();
        pty.resize(pty_process::Size::new(24, 100)).unwrap();
        let command = Command::new(PROGRAM).args(arguments.split(' ')).env("TERM", "xterm");
        let child = command.current_dir(folder.path("")).spawn(far_end).unwrap();
        Self { pty, child, screen: vt100::Parser::new(24, 100, 0) }
    }

    /// Takes in more output, unless the program has ended.
    fn read(&mut self) -> bool {
        let mut bytes = [0; 4096];
        let length = self.pty.read(&mut bytes).unwrap_or(0);
        self.screen.process(&bytes[..length]);
        length > 0
    }

    fn press_ctrl_c_under_the_bar(&mut self) {
        while !self.screen.screen().contents().contains("% generation ") {
            assert!(self.read(), "no progress bar in: {}", self.screen.screen().contents());
        }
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
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    Run::of(child).fails(130, &[]);
    assert!(folder.file_names().is_empty());
}

#[test]
fn a_terminal_on_standard_input_gets_advice_and_no_wait() {
    let folder = Folder::new();
    let (code, screen) = Terminal::start(&folder, "run").end();
    assert!(code == Some(2) && screen.contains("lidka patterns"), "{screen}");
}
