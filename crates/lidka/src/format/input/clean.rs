//! Undoes what editors, mailers and web pages do to text, without moving anything to another
//! line: every line end becomes `\n`, unusual spaces and the `>` marks of quoted mail become plain
//! spaces, invisible marks go, and bytes that are not UTF-8 are taken as Latin-1.

pub(super) struct Cleaner {
    /// The start of a character whose end is in the next chunk.
    pending: Vec<u8>,
    output: Vec<u8>,
    follows_return: bool,
    /// Whether the line so far is only blanks and quote marks.
    in_margin: bool,
}

/// Whether a byte never needs a change.
fn is_plain(byte: u8) -> bool {
    ((byte as i8 >= b' ' as i8) & (byte != b'>')) | (byte == b'\n') | (byte == b'\t')
}

fn plain_length(bytes: &[u8]) -> usize {
    // Without an early exit, the test of a block is a few vector instructions.
    let is_plain_block = |block: &&[u8; 32]| block.iter().fold(true, |all, &b| all & is_plain(b));
    let whole = 32 * bytes.as_chunks().0.iter().take_while(is_plain_block).count();
    whole + bytes[whole..].iter().take_while(|&&byte| is_plain(byte)).count()
}

impl Cleaner {
    pub(super) fn new() -> Self {
        Self { pending: Vec::new(), output: Vec::new(), follows_return: false, in_margin: true }
    }

    /// The clean form of the next chunk, or `None` if it is clean. An empty chunk is the end.
    pub(super) fn clean(&mut self, chunk: &[u8]) -> Option<&[u8]> {
        if self.pending.is_empty() && !self.follows_return && plain_length(chunk) == chunk.len() {
            self.pass(chunk);
            return None;
        }
        self.output.clear();
        let mut bytes = std::mem::take(&mut self.pending);
        bytes.extend_from_slice(chunk);
        let mut pieces = bytes.utf8_chunks().peekable();
        while let Some(piece) = pieces.next() {
            self.push_text(piece.valid());
            if pieces.peek().is_none() && !chunk.is_empty() {
                self.pending = piece.invalid().to_vec();
            } else {
                piece.invalid().iter().for_each(|&byte| self.push(char::from(byte)));
            }
        }
        Some(&self.output)
    }

    fn push_text(&mut self, mut text: &str) {
        while let Some(first) = text.chars().next() {
            self.push(first);
            let (plain, rest) = {
                let rest = &text[first.len_utf8()..];
                rest.split_at(if self.follows_return { 0 } else { plain_length(rest.as_bytes()) })
            };
            self.pass(plain.as_bytes());
            self.output.extend_from_slice(plain.as_bytes());
            text = rest;
        }
    }

    /// Notes where unchanged text leaves us.
    fn pass(&mut self, plain: &[u8]) {
        if let Some(&last) = plain.iter().rfind(|byte| !matches!(byte, b' ' | b'\t')) {
            self.in_margin = last == b'\n';
        }
    }

    fn push(&mut self, character: char) {
        let follows_return = std::mem::replace(&mut self.follows_return, character == '\r');
        let clean = match character {
            '\n' if follows_return => return,
            '\r' | '\n' => '\n',
            '>' if self.in_margin => ' ',
            // Byte-order mark, soft hyphen, zero-width and direction marks, emoji selector.
            '\u{FEFF}' | '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FE0F}' => return,
            // The end-of-file mark of DOS.
            '\u{1A}' => ' ',
            '\u{2212}' => '-',
            _ if character != '\t' && character.is_whitespace() => ' ',
            _ => character,
        };
        let mut encoded = [0; 4];
        let encoded = clean.encode_utf8(&mut encoded).as_bytes();
        self.pass(encoded);
        self.output.extend_from_slice(encoded);
    }
}
