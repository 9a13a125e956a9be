use crate::{document, universe};
use lidka::picture::History;
use lidka::{Control, Int, Options, Pattern, Rect};

#[test]
fn every_generation_comes_back_right_through_edits_and_thinning() {
    for limit_bytes in [0, 2_000, 1 << 30] {
        let (mut live, mut history) = (universe(document("acorn")), History::new(limit_bytes));
        history.record_edit(&live).unwrap();
        let mut past = Vec::new();
        for generation in 0..400 {
            if generation % 150 == 149 {
                let block = Pattern::from_bytes(&[1; 4], 2, 2).unwrap();
                live.paste(&Rect::new(0, 0, 9, 9), &block).unwrap();
                history.record_edit(&live).unwrap();
            }
            history.record(&live).unwrap();
            past.push(live.copy(None).unwrap());
            live.advance(1).unwrap();
        }
        let earliest = usize::try_from(history.earliest().unwrap()).unwrap();
        match limit_bytes {
            0 => assert_eq!(earliest, 299),
            2_000 => assert!(earliest <= 299),
            _ => assert_eq!(earliest, 0),
        }
        for generation in (earliest..400).rev().step_by(7) {
            let mut again = history.rewind(generation, &Options::new()).unwrap();
            again.advance_to(generation, &mut Control::new()).unwrap();
            assert_eq!(again.copy(None).unwrap(), past[generation]);
        }
        assert!(history.rewind(Int::from(earliest) - 1, &Options::new()).is_err());
    }
}
