//! Taking over the terminal, and giving it back however the process ends.
//!
//! Returning, panicking and signals all go through [`leave`]. Signals have a thread of their own,
//! so they do not wait for the engine.

use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, style};
use ratatui::backend::CrosstermBackend;
use std::io::{self, BufWriter, Stdout, stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Large enough that a frame leaves in one piece, and does not tear.
const BUFFER_BYTES: usize = 1 << 18;

static IS_ENTERED: AtomicBool = AtomicBool::new(false);
static WAS_DISTURBED: AtomicBool = AtomicBool::new(false);
static SIGNALS_WAIT: Mutex<()> = Mutex::new(());

/// While this is held, a signal waits. It keeps a frame or a file from being cut in half.
pub(super) fn hold_signals() -> MutexGuard<'static, ()> {
    SIGNALS_WAIT.lock().unwrap_or_else(PoisonError::into_inner)
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    IS_ENTERED.store(true, SeqCst);
    execute!(stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableMouseCapture)
}

/// Errors are ignored: a terminal that has hung up needs no restoring.
fn leave() {
    if IS_ENTERED.swap(false, SeqCst) {
        let reset = style::SetAttribute(style::Attribute::Reset);
        let _ = execute!(stdout(), reset, DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

#[cfg(unix)]
fn watch_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    let watched = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
    let mut signals = signal_hook::iterator::Signals::new(watched)?;
    let answer = move || {
        for signal in &mut signals {
            let _held = hold_signals();
            let was_entered = IS_ENTERED.load(SeqCst);
            leave();
            if signal == SIGINT {
                std::process::exit(lidka_cli_shared::CTRL_C_CODE.into());
            }
            // This returns only after a stop, when the process is continued.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
            WAS_DISTURBED.store(was_entered && enter().is_ok(), SeqCst);
        }
    };
    std::thread::Builder::new().spawn(answer).map(drop)
}

/// In raw mode Ctrl-C is a key, but Ctrl-Break still ends the process.
#[cfg(not(unix))]
fn watch_signals() -> io::Result<()> {
    let answer = || {
        let _held = hold_signals();
        leave();
        std::process::exit(lidka_cli_shared::CTRL_C_CODE.into());
    };
    ctrlc::set_handler(answer).map_err(io::Error::other)
}

type Screen = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

/// The terminal in raw mode on its alternate screen, until this is dropped.
pub(super) struct Terminal {
    /// Its own clean-up prints, and so panics, when the terminal has hung up.
    screen: ManuallyDrop<Screen>,
}

impl Terminal {
    pub(super) fn open() -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(BUFFER_BYTES, stdout()));
        let terminal = Self { screen: ManuallyDrop::new(Screen::new(backend)?) };
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave();
            report_panic(panic);
        }));
        let _held = hold_signals();
        watch_signals()?;
        enter()?;
        Ok(terminal)
    }

    pub(super) fn draw(&mut self, draw: impl FnOnce(&mut ratatui::Frame)) -> io::Result<()> {
        let _held = hold_signals();
        self.screen.draw(draw).map(drop)
    }

    /// Whether the screen was lost since the last call, and must be drawn again.
    pub(super) fn was_disturbed(&mut self) -> bool {
        let was_disturbed = WAS_DISTURBED.swap(false, SeqCst);
        if was_disturbed {
            // Forgets the last frame, so that the next is sent whole.
            self.screen.swap_buffers();
        }
        was_disturbed
    }

    /// Does what Ctrl-Z does outside raw mode.
    pub(super) fn suspend(&self) {
        #[cfg(unix)]
        let _ = signal_hook::low_level::raise(signal_hook::consts::SIGTSTP);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _held = hold_signals();
        leave();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    #[test]
    #[ignore = "the next test runs it in a terminal of its own"]
    fn panics_while_drawing() {
        super::Terminal::open().unwrap().draw(|_| panic!("on purpose")).unwrap();
    }

    #[test]
    fn a_panic_is_reported_on_the_restored_screen() {
        let (mut pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(50, 100)).unwrap();
        let mut child = pty_process::blocking::Command::new(std::env::current_exe().unwrap())
            .args(["panics_while_drawing", "--ignored", "--nocapture"])
            .env("RUST_BACKTRACE", "0")
            .spawn(pts)
            .unwrap();
        let mut output = Vec::new();
        // The read ends with an error when the child closes its side.
        let _ = pty.read_to_end(&mut output);
        assert!(!child.wait().unwrap().success());
        // Linux may end the first read just before the child's last bytes have arrived.
        let _ = pty.read_to_end(&mut output);
        let mut parser = vt100::Parser::new(50, 100, 0);
        parser.process(&output);
        assert!(String::from_utf8_lossy(&output).contains("\x1b[?1049h"));
        assert!(!parser.screen().alternate_screen() && !parser.screen().hide_cursor());
        assert!(parser.screen().contents().lines().any(|line| line == "on purpose"));
    }
}
