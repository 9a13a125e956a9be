//! `lidka view` in a pseudo-terminal, with an emulator reading its output.

use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::unistd::Pid;
use pty_process::blocking::{Command, Pty};
use std::io::Write;
use std::process::{Child, ExitStatus};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

/// Only a broken viewer takes this long.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Session {
    pub folder: tempfile::TempDir,
    /// Everything that the viewer has written.
    pub bytes: Vec<u8>,
    parser: vt100::Parser,
    output: mpsc::Receiver<Vec<u8>>,
    pty: Arc<Pty>,
    child: Child,
}

impl Session {
    /// Starts on 100x30 characters, in a new folder where the file `in` holds `file`.
    pub fn start(arguments: &str, file: &str, environment: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("in"), file).unwrap();
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(30, 100)).unwrap();
        let command = Command::new(&*crate::PROGRAM).arg("view").args(arguments.split_whitespace());
        let command = command.env_remove("NO_COLOR").envs(environment.iter().copied());
        let child = command.current_dir(folder.path()).spawn(pts).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::channel());
        let reader = pty.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let count @ 1.. = crate::pty::read(&reader, &mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        let parser = vt100::Parser::new(30, 100, 0);
        let mut session = Self { folder, bytes: Vec::new(), parser, output, pty, child };
        session.expect("population");
        session
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, columns: u16, rows: u16) {
        self.parser.screen_mut().set_size(rows, columns);
        self.pty.resize(pty_process::Size::new(rows, columns)).unwrap();
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    /// Reads more output. Returns false at its end.
    #[track_caller]
    fn read(&mut self, deadline: Instant) -> bool {
        let left = deadline.saturating_duration_since(Instant::now());
        let chunk = self.output.recv_timeout(left);
        assert!(Instant::now() < deadline, "the screen stayed at:\n{}", self.screen().contents());
        let Ok(chunk) = chunk else { return false };
        self.parser.process(&chunk);
        self.bytes.extend(chunk);
        true
    }

    #[track_caller]
    pub fn wait_until(&mut self, is_met: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !is_met(self.screen()) {
            assert!(self.read(deadline), "it ended at:\n{}", self.screen().contents());
        }
        self
    }

    #[track_caller]
    pub fn expect(&mut self, text: &str) -> &mut Self {
        self.wait_until(|screen| screen.contents().contains(text))
    }

    /// Waits for the end, and checks that the terminal is as it was found.
    #[track_caller]
    pub fn finish(&mut self) -> ExitStatus {
        let deadline = Instant::now() + PATIENCE;
        while self.read(deadline) {}
        let screen = self.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        let modes = tcgetattr(&*self.pty).unwrap().local_flags;
        assert!(modes.contains(LocalFlags::ICANON | LocalFlags::ECHO));
        self.child.wait().unwrap()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
