//! Numbers for apgcodes, which are quicker to count than text.

use hashbrown::HashMap;

/// An apgcode's place in the [`Codes`] that gave it out.
pub(in crate::analysis::search) type Code = u32;

#[derive(Default)]
pub(super) struct Codes {
    apgcodes: Vec<String>,
    numbers: HashMap<String, Code>,
}

impl Codes {
    pub(super) fn number(&mut self, apgcode: &str) -> Code {
        *self.numbers.entry_ref(apgcode).or_insert_with(|| {
            self.apgcodes.push(apgcode.to_owned());
            self.apgcodes.len() as Code - 1
        })
    }

    pub(super) fn apgcode(&self, code: Code) -> &str {
        &self.apgcodes[code as usize]
    }
}
