//! Telling binary data from text, so that it is never searched for a pattern.

/// The first bytes of the files that people mistake for patterns, with what to say about each.
const SIGNATURES: [(&[u8], &str); 13] = [
    (b"\x89PNG", "a PNG picture; only PBM pictures are read"),
    (b"\xFF\xD8\xFF", "a JPEG picture; only PBM pictures are read"),
    (b"GIF87a", "a GIF picture; only PBM pictures are read"),
    (b"GIF89a", "a GIF picture; only PBM pictures are read"),
    (b"II*\0", "a TIFF picture; only PBM pictures are read"),
    (b"MM\0*", "a TIFF picture; only PBM pictures are read"),
    (b"%PDF-", "a PDF document; copy the pattern out of it as text"),
    (b"{\\rtf", "an RTF document; save it as plain text"),
    (b"\x93NUMPY", "a NumPy array; save it with numpy.savetxt, or use Pattern.from_numpy"),
    (crate::format::bundle::SIGNATURE, "a zip archive inside another archive; unpack it"),
    (b"\xFD7zXZ", "compressed with xz; only gzip is read"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd; only gzip is read"),
    (b"BZh91AY", "compressed with bzip2; only gzip is read"),
];

/// What a file is, if its first bytes are those of a well-known format that holds no pattern.
pub(super) fn known_format(head: &[u8]) -> Option<&'static str> {
    SIGNATURES.iter().find(|(start, _)| head.starts_with(start)).map(|&(_, what)| what)
}

/// Whether decoded input is binary data. Zeros at its end are only padding, and a comment may have
/// a few control characters, even a zero.
pub(in crate::format) fn is_binary(text: &[u8]) -> bool {
    let Some(last) = text.iter().rposition(|&byte| byte != 0) else { return !text.is_empty() };
    let text = &text[..=last];
    let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=26 | 28..=31);
    let has_zero = |line: &[u8]| line.contains(&0) && !matches!(line[0], b'#' | b'!');
    text.iter().filter(is_control).count() > 4 + last / 25
        || super::lines(text).any(|(_, line)| has_zero(line))
}

/// A size or a comment must follow the magic number, since a post may begin "P4 oscillator".
pub(super) fn is_raw_pbm(start: &[u8]) -> bool {
    start.strip_prefix(b"P4").is_some_and(|rest| {
        matches!(rest.first(), Some(b' ' | b'\t' | b'\r' | b'\n' | b'#'))
            && matches!(rest.trim_ascii_start().first(), Some(b'0'..=b'9' | b'#'))
    })
}
