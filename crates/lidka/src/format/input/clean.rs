//! Undoes what editors, mailers and web pages do to text, without moving anything to another
//! line: every line end becomes `\n`, unusual spaces and the `>` marks of quoted mail become plain
//! spaces, and invisible marks go. Names and comments keep theirs, which Persian and emoji need.

#[derive(Default)]
pub(super) struct Cleaner {
    output: Vec<u8>,
    follows_return: bool,
    /// The first bytes of the line after its blanks and quote marks: enough to recognise a comment.
    line_start: Vec<u8>,
}

/// Whether a byte never needs a change.
fn is_plain(byte: u8) -> bool {
    ((byte as i8 >= b' ' as i8) & (byte != b'>')) | (byte == b'\n') | (byte == b'\t')
}

fn plain_length(bytes: &[u8]) -> usize {
    super::count_leading(bytes, |&byte| is_plain(byte))
}

impl Cleaner {
    /// The clean form of the next chunk of whole characters, or `None` if it is clean.
    pub(super) fn clean(&mut self, chunk: &[u8]) -> Option<&[u8]> {
        if !self.follows_return && plain_length(chunk) == chunk.len() {
            self.track_line_start(chunk);
            return None;
        }
        self.output.clear();
        let mut text = &*String::from_utf8_lossy(chunk);
        while let Some(first) = text.chars().next() {
            self.push(first);
            let rest = &text[first.len_utf8()..];
            let length = if self.follows_return { 0 } else { plain_length(rest.as_bytes()) };
            let (plain, rest) = rest.split_at(length);
            self.track_line_start(plain.as_bytes());
            self.output.extend_from_slice(plain.as_bytes());
            text = rest;
        }
        Some(&self.output)
    }

    /// Updates `line_start` for text that goes to the output.
    fn track_line_start(&mut self, mut plain: &[u8]) {
        if let Some(line_end) = memchr::memrchr(b'\n', plain) {
            self.line_start.clear();
            plain = &plain[line_end + 1..];
        }
        if self.line_start.is_empty() {
            plain = plain.trim_ascii_start();
        }
        self.line_start.extend(plain.iter().take(3 - self.line_start.len()));
    }

    fn is_in_note(&self) -> bool {
        match self.line_start[..] {
            // That is the start of `#CXRLE`.
            [b'#', b'C', b'X'] => false,
            [b'!', ..] | [b'#', b' ', ..] | [b'#', b'N' | b'O' | b'C' | b'c' | b'D', _] => true,
            _ => false,
        }
    }

    fn push(&mut self, character: char) {
        let follows_return = std::mem::replace(&mut self.follows_return, character == '\r');
        let clean = match character {
            '\n' if follows_return => return,
            '\r' | '\n' => '\n',
            '>' if self.line_start.is_empty() => ' ',
            // The end-of-file mark of DOS.
            '\u{1A}' => ' ',
            // Joined files have a byte-order mark each.
            '\u{FEFF}' => return,
            _ if character != '\t' && character.is_whitespace() => ' ',
            _ if self.is_in_note() => character,
            // Soft hyphen, zero-width and direction marks, emoji selector.
            '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FE0F}' => return,
            '\u{2212}' => '-',
            _ => character,
        };
        let mut encoded = [0; 4];
        let encoded = clean.encode_utf8(&mut encoded).as_bytes();
        self.track_line_start(encoded);
        self.output.extend_from_slice(encoded);
    }
}
