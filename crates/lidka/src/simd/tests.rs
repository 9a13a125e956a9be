use super::*;

struct AgreesWithIntegers;

impl Job for AgreesWithIntegers {
    type Output = ();

    fn run<W: Word>(self) {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [a, b, c] = [(); 3].map(|()| [(); MAX_LANES].map(|()| random.u64(..)));
            let counts = [(); MAX_LANES].map(|()| random.u64(..64));
            let sources = [(); MAX_LANES].map(|()| random.u64(..W::LANES as u64));
            let bits = random.u32(..64);
            let check = |word: W, expected: &dyn Fn(usize) -> u64| {
                assert_eq!(
                    word.lanes()[..W::LANES],
                    (0..W::LANES).map(expected).collect::<Vec<_>>()
                );
            };
            let (x, y, z) = (W::load(&a), W::load(&b), W::load(&c));
            check(x & y | !z ^ x, &|i| a[i] & b[i] | !c[i] ^ a[i]);
            check(x.select(y, z), &|i| a[i] & b[i] | !a[i] & c[i]);
            let bytewise = |word: W, operation: fn(u8, u8) -> u8| {
                let byte = |i: usize, j: usize| {
                    operation(a[i].to_le_bytes()[j], (b[i] & a[i]).to_le_bytes()[j])
                };
                check(word, &|i| u64::from_le_bytes(std::array::from_fn(|j| byte(i, j))));
            };
            bytewise(x.add_bytes(x & y), u8::wrapping_add);
            check(x.add_ones(y), &|i| a[i].wrapping_add(b[i].count_ones().into()));
            check(x.shl(bits), &|i| a[i] << bits);
            check(x.shr(bits), &|i| a[i] >> bits);
            check(x.shl_each(W::load(&counts)), &|i| a[i] << counts[i]);
            check(x.shr_each(W::load(&counts)), &|i| a[i] >> counts[i]);
            check(x.permute(W::permutation(sources)), &|i| a[sources[i] as usize]);
        }
        assert!(W::zero().is_zero());
        for bit in 0..64 * W::LANES {
            let mut lanes = [0; MAX_LANES];
            lanes[bit / 64] = 1 << (bit % 64);
            assert!(!W::load(&lanes).is_zero());
            assert_eq!(W::load(&lanes).count_ones(), 1);
        }
    }
}

#[test]
fn every_word_agrees_with_plain_integers() {
    for simd in InstructionSet::all() {
        simd.dispatch(AgreesWithIntegers);
    }
}

#[test]
fn an_instruction_set_that_the_cpu_lacks_is_refused() {
    assert!(InstructionSet::named("mmx").is_err());
    for name in instruction_sets() {
        assert!(InstructionSet::named(&name.to_uppercase()).is_ok());
    }
}
