//! A machine that runs out of room, withholds a permission or kills the command.

use crate::support::{Folder, PROGRAM, Run};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

const NOBODY: u32 = 65534;

fn run(folder: &Folder, command: &mut Command) -> Run {
    command.current_dir(folder.path("")).stdout(Stdio::piped()).stderr(Stdio::piped());
    Run::of(command.spawn().unwrap())
}

/// Runs the command after the shell has run `setting`.
fn limited(folder: &Folder, setting: &str, arguments: &str) -> Run {
    let script = format!("{setting}; exec \"$0\" {arguments}");
    run(folder, Command::new("sh").args(["-c", &script, &PROGRAM]))
}

fn folder_with_old(name: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, "old");
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder, name: &str) {
    assert_eq!(folder.file_names(), [name]);
    assert_eq!(folder.read(name), "old");
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_file() {
    for (command, name) in [
        ("soup 600x600", "out.rle"),
        ("soup 600x600", "out.mc.gz"),
        ("soup 600x600", "out.pbm"),
        ("render gosper-gun", "out.gif"),
    ] {
        let folder = folder_with_old(name);
        limited(&folder, "trap '' XFSZ; ulimit -f 1", &format!("{command} -o {name}"))
            .fails(1, &[name]);
        assert_untouched(&folder, name);
    }
}

#[test]
fn a_cap_on_the_process_sets_the_memory_limit() {
    let folder = folder_with_old("out.pbm");
    limited(&folder, "ulimit -v 409600", "soup 50000x50000 -o out.pbm")
        .fails(3, &["limit of 200 MiB"]);
    assert_untouched(&folder, "out.pbm");
}

#[test]
fn a_read_only_folder_or_file_is_refused_before_the_run() {
    let permit = |folder: &Folder, name, mode| {
        fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap();
    };
    // Another user may not reach the program where it was built.
    let home = Folder::new();
    run(&home, Command::new("cp").args([&PROGRAM, "lidka"])).text();
    ["", "lidka"].into_iter().for_each(|name| permit(&home, name, 0o755));

    for (folder_mode, file_mode) in [(0o555, 0o666), (0o777, 0o444)] {
        let folder = folder_with_old("out.rle");
        permit(&folder, "out.rle", file_mode);
        permit(&folder, "", folder_mode);
        let mut command = Command::new(home.path("lidka"));
        command.args("run gosper-gun -g 10^15 --engine tiles -o out.rle".split(' '));
        if fs::metadata(home.path("")).unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        let outcome = run(&folder, &mut command);
        permit(&folder, "", 0o700);
        outcome.fails(1, &["out.rle: permission denied"]);
        assert_untouched(&folder, "out.rle");
    }
}

#[test]
fn a_kill_during_a_write_leaves_the_old_file_and_nothing_else() {
    for signal in [Signal::SIGKILL, Signal::SIGTERM] {
        let folder = folder_with_old("out.json.gz");
        let place = folder.path("").canonicalize().unwrap();
        // Compressing this takes minutes.
        let mut child = folder.command("soup 16000x16000 -o out.json.gz").spawn().unwrap();
        let descriptors = format!("/proc/{}/fd", child.id());
        let is_writing = || {
            fs::read_dir(&descriptors).unwrap().flatten().any(|entry| {
                fs::read_link(entry.path()).is_ok_and(|file| file.starts_with(&place))
                    && fs::metadata(entry.path()).is_ok_and(|file| file.len() > 1000)
            })
        };
        while !is_writing() {
            assert!(child.try_wait().unwrap().is_none(), "it ended before it wrote");
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        assert_untouched(&folder, "out.json.gz");
    }
}

#[test]
fn a_replaced_file_keeps_its_owner() {
    let folder = folder_with_old("out.rle");
    let owner = || fs::metadata(folder.path("out.rle")).map(|file| (file.uid(), file.gid()));
    // Only root can give a file away. For anyone else the owner is trivially kept.
    let _ = std::os::unix::fs::chown(folder.path("out.rle"), Some(NOBODY), Some(NOBODY));
    let before = owner().unwrap();
    folder.lidka("run glider -o out.rle").text();
    assert_ne!(folder.read("out.rle"), "old");
    assert_eq!(owner().unwrap(), before);
}
