//! Paths, and writes that replace a file whole or not at all.

use crate::*;
use lidka::{ErrorKind, write_atomically};
use std::fs;
use std::path::Path;

#[test]
fn names_choose_what_is_written_but_not_what_is_read() {
    for (name, format) in [
        ("a.RLE", Some(Format::Rle)),
        ("a.b.mc.gz", Some(Format::Macrocell)),
        ("a.txt", Some(Format::Text)),
        ("a.gz", None),
    ] {
        assert_eq!(Format::from_path(Path::new(name)), format);
    }
    for name in [
        "rle", "mc", "cells", "life105", "life106", "mcell", "json", "csv", "text", "pbm",
        "apgcode",
    ] {
        assert_eq!(name.parse::<Format>().unwrap().to_string(), name);
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("glider.rle.gz");
    fs::write(&path, "bo$2bo$3o!").unwrap();
    Reader::new().read_path(&path).unwrap().save(&path, Format::Rle).unwrap();
    assert_eq!(fs::read(&path).unwrap()[..2], [0x1F, 0x8B]);
    assert_eq!(cells(&Reader::new().read_path(&path).unwrap()), GLIDER);
}

#[test]
fn a_rule_is_found_beside_the_pattern() {
    let folder = tempfile::tempdir().unwrap();
    let table =
        "@RULE Still\n@TABLE\nn_states:5\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,1\n";
    fs::write(folder.path().join("Still.rule"), table).unwrap();
    fs::write(folder.path().join("a.rle"), "x = 1, y = 1, rule = Still\nD!").unwrap();
    assert_eq!(Reader::new().read_path(folder.path().join("a.rle")).unwrap().rule().states(), 5);
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.rle");
    fs::write(&path, "old").unwrap();
    let outcome = write_atomically(&path, |output| {
        output.write_all(&[b'o'; 100_000])?;
        Err::<(), _>(Error::new(ErrorKind::Cancelled, "interrupted"))
    });
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    symlink("file", &link).unwrap();
    write_atomically(&link, |output| Ok(output.write_all(b"first")?)).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    write_atomically(&link, |output| Ok(output.write_all(b"second")?)).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&file).unwrap(), b"second");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(target_os = "linux")]
#[test]
fn open_descriptors_are_written_directly() {
    use std::os::fd::AsRawFd;
    let write = |descriptor: i32| {
        write_atomically(Path::new(&format!("/dev/fd/{descriptor}")), |output| {
            Ok(output.write_all(b"new")?)
        })
        .unwrap();
    };
    let (reader, writer) = std::io::pipe().unwrap();
    write(writer.as_raw_fd());
    drop(writer);
    assert_eq!(std::io::read_to_string(reader).unwrap(), "new");

    let log = tempfile::NamedTempFile::new().unwrap();
    fs::write(log.path(), "old ").unwrap();
    write(log.as_file().as_raw_fd());
    assert_eq!(std::io::read_to_string(log.as_file()).unwrap(), "old new");
}
