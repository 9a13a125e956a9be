//! Guessing the period of growth from the populations of consecutive generations.
//!
//! A breeder of period 64 that leaves guns of period 30 has a population whose period is 960, but
//! which follows a linear recurrence of only about 64 + 30 terms. Berlekamp and Massey's algorithm
//! finds that from twice as many generations. Its roots are roots of unity, and the period is the
//! least common multiple of their orders.

use crate::{Control, Int, Result};

/// All arithmetic is modulo this prime.
const PRIME: u64 = (1 << 31) - 1;
/// A recurrence counts once it has foretold this many populations.
const CONFIRMATIONS: usize = 16;
const MAX_PERIOD: u64 = 1 << 30;
/// A root of unity of order n needs φ(n) terms, and n is less than this many times that.
const MAX_ORDER_PER_TERM: usize = 6;

/// The period, if the populations follow a recurrence that lets them grow as a polynomial does.
/// The work goes with the square of their number.
pub(crate) fn growth_period(
    populations: &[i64],
    reached: &Int,
    control: &mut Control,
) -> Result<Option<u64>> {
    let mut report = |work: usize| control.spend(work as u64, || reached.clone());
    let Some(terms) = shortest_recurrence(populations, &mut report)? else { return Ok(None) };
    let slope: u64 = (0..).zip(&terms).map(|(power, &term)| power * u64::from(term) % PRIME).sum();
    if !has_roots_of_order(&terms, 1) || !slope.is_multiple_of(PRIME) {
        return Ok(None);
    }
    let mut period = 1;
    for order in 2..MAX_ORDER_PER_TERM * terms.len() {
        report(terms.len() + 4 * order)?;
        if period % order as u64 != 0 && has_roots_of_order(&terms, order) {
            period = num_integer::lcm(period, order as u64);
            if period > MAX_PERIOD {
                return Ok(None);
            }
        }
    }
    Ok(Some(period))
}

/// A smaller number with the same remainder.
#[inline(always)]
fn folded(number: u64) -> u64 {
    (number & PRIME) + (number >> 31)
}

fn inverse(number: u64) -> u64 {
    let exponent_bits = (0..31).rev().map(|bit| (PRIME - 2) >> bit & 1 == 1);
    exponent_bits.fold(1, |power, bit| power * power % PRIME * if bit { number } else { 1 } % PRIME)
}

/// The weights of a population and of those before it, from the nearest, whose sum is always 0.
fn shortest_recurrence(
    populations: &[i64],
    mut report: impl FnMut(usize) -> Result<()>,
) -> Result<Option<Vec<u32>>> {
    let newest_first: Vec<u32> =
        populations.iter().rev().map(|&count| (count as u64 % PRIME) as u32).collect();
    let (mut terms, mut length) = (vec![1_u32], 0);
    // The recurrence before the length last rose, its error's inverse, and the steps since.
    let (mut older, mut older_inverse, mut lag) = (vec![1_u32], 1, 0);
    for index in 0..populations.len() {
        lag += 1;
        let recent = &newest_first[populations.len() - 1 - index..];
        let products = terms.iter().zip(recent).map(|(&a, &b)| folded(u64::from(a) * u64::from(b)));
        let error = products.sum::<u64>() % PRIME;
        report(2 * terms.len())?;
        if error == 0 {
            continue;
        }
        let replaced = (2 * length <= index).then(|| terms.clone());
        let factor = (PRIME - error * older_inverse % PRIME) as u32;
        terms.resize(terms.len().max(older.len() + lag), 0);
        for (term, &old) in terms[lag..].iter_mut().zip(&older) {
            *term = folded(folded(u64::from(*term) + u64::from(factor) * u64::from(old))) as u32;
        }
        if let Some(replaced) = replaced {
            (length, older, older_inverse, lag) = (index + 1 - length, replaced, inverse(error), 0);
        }
    }
    Ok((2 * length + CONFIRMATIONS <= populations.len()).then_some(terms))
}

/// Whether the polynomial is 0 at the roots of unity that have exactly this order.
fn has_roots_of_order(terms: &[u32], order: usize) -> bool {
    let mut rest = vec![0; order];
    for row in terms.chunks(order) {
        rest.iter_mut().zip(row).for_each(|(sum, &term)| *sum += u64::from(term));
    }
    // A product with 1 - x^(order / prime) is 0 at the roots whose order divides that exponent.
    for prime in prime_factors(order as u64) {
        let mut turned = rest.clone();
        turned.rotate_right(order / prime as usize);
        rest.iter_mut().zip(turned).for_each(|(term, other)| *term += PRIME - other % PRIME);
    }
    rest.iter().all(|term| term.is_multiple_of(PRIME))
}

/// The distinct primes that divide `number`.
pub(crate) fn prime_factors(mut number: u64) -> Vec<u64> {
    let (mut primes, mut trial) = (Vec::new(), 2);
    while trial * trial <= number {
        primes.extend(number.is_multiple_of(trial).then_some(trial));
        while number.is_multiple_of(trial) {
            number /= trial;
        }
        trial += 1;
    }
    primes.extend((number > 1).then_some(number));
    primes
}

#[test]
fn a_long_period_shows_in_fewer_generations_than_it_has() {
    let mut random = fastrand::Rng::with_seed(1);
    let wobble: Vec<i64> = (0..30).map(|_| random.i64(0..20)).collect();
    let gun = |age: i64| 36 + age / 6 + wobble[age as usize % 30];
    let breeder = |time: i64| (0..=time / 64).map(|index| gun(time - 64 * index)).sum();
    let guess = |populations: Vec<i64>| {
        growth_period(&populations, &Int::ZERO, &mut Control::new()).unwrap()
    };
    assert_eq!(guess((1000..1300).map(breeder).collect()), Some(960));
    assert_eq!(guess((0..300).map(|time| wobble[time % 30]).collect()), None);
    assert_eq!(guess((0..300).map(|time| time + random.i64(0..9)).collect()), None);
}
