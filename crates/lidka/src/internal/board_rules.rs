//! Rules for many boards, and rules from arrays, as Python gives them.

use crate::board::{Batch, BoardRule};
use crate::rule::WindowTable;
use crate::{Result, Rule};
use hashbrown::HashMap;

/// A rule for each board of a batch.
#[derive(Clone, Default)]
pub struct BoardRules {
    rules: Vec<BoardRule>,
    /// Equal texts give one rule, which is then compiled once.
    parsed: HashMap<String, BoardRule>,
}

impl BoardRules {
    /// Adds the Life-like rule that has a bit for each of B0 to B8, and then of S0 to S8.
    pub fn push_conditions(&mut self, conditions: u32) {
        self.rules.push(BoardRule::LifeLike(conditions));
    }

    /// Adds any rule.
    pub fn push(&mut self, rule: &Rule) {
        self.rules.push(rule.into());
    }

    /// Adds a rule by its text. `parse` is not asked about a text twice, nor about one like
    /// `B36/S23`, since a thousand of those would take longer to parse in full than to run.
    ///
    /// # Errors
    /// If `parse` fails.
    pub fn push_text<E>(
        &mut self,
        text: &str,
        parse: impl FnOnce() -> Result<Rule, E>,
    ) -> Result<(), E> {
        let rule = match (plain_conditions(text), self.parsed.get(text)) {
            (Some(conditions), _) => BoardRule::LifeLike(conditions),
            (_, Some(rule)) => rule.clone(),
            _ => self.parsed.entry_ref(text).or_insert(BoardRule::from(&parse()?)).clone(),
        };
        self.rules.push(rule);
        Ok(())
    }

    /// The most states that any of the rules has.
    pub fn states(&self) -> u16 {
        let states =
            |rule: &BoardRule| if let BoardRule::Other(rule) = rule { rule.states() } else { 2 };
        self.rules.iter().map(states).max().unwrap_or(2)
    }

    /// `batch`, with these rules in place of its own.
    pub fn given_to(&self, batch: Batch) -> Batch {
        batch.with_own_rules(self.rules[..].into())
    }
}

fn plain_conditions(text: &str) -> Option<u32> {
    let (birth, survival) = text.strip_prefix(['B', 'b'])?.split_once(['S', 's'])?;
    let bits = |digits: &str| {
        digits.chars().try_fold(0, |bits, digit| Some(bits | 1 << digit.to_digit(9)?))
    };
    Some(bits(birth.strip_suffix('/').unwrap_or(birth))? | bits(survival)? << 9)
}

/// The two-state rule with this outcome for each window of 3×3 cells. A window's index has the
/// cells as its binary digits, in reading order from the highest.
pub fn rule_of_table(lives: impl FnMut(usize) -> bool) -> Rule {
    Rule::from_window(WindowTable::from_fn(lives), 2)
}

#[test]
fn the_short_way_reads_what_the_parser_does() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut read = 0;
    for _ in 0..3000 {
        let mut part = |choices: &[&str], most| {
            String::from_iter(
                (0..random.usize(..=most)).map(|_| choices[random.usize(..choices.len())]),
            )
        };
        let digits = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "a"];
        let text = [
            part(&["B", "b"], 1),
            part(&digits, 4),
            part(&["/"], 2),
            part(&["S", "s"], 1),
            part(&digits, 4),
        ]
        .concat();
        if let Some(conditions) = plain_conditions(&text) {
            let parsed = BoardRule::from(&text.parse::<Rule>().unwrap());
            assert!(matches!(parsed, BoardRule::LifeLike(same) if same == conditions), "{text}");
            read += 1;
        }
    }
    assert!(read > 100, "{read}");
}
