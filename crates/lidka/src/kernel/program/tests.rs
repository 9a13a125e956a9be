use super::*;
use crate::simd::shared;
use fastrand::Rng;

/// A step of a random program, whose numbers are places among the earlier steps.
#[derive(Clone, Copy)]
enum Step {
    Load(usize, usize),
    Constant(u64),
    Gate([usize; 3], u8),
    Moved(Move, usize),
    Reversed(usize),
}

/// Two windows, one word apart, so that there are values to carry. Each stores in place.
struct Case {
    steps: Vec<Step>,
    outputs: [usize; 2],
}

const STRIDE_WORDS: usize = 2;
/// Far enough for every size of distance in an instruction.
const FAR_WORDS: usize = 5000;

impl Case {
    fn new(random: &mut Rng, length: usize, lanes: usize) -> Self {
        let mut steps = vec![Step::Constant(random.u64(..)), Step::Constant(0), Step::Constant(!0)];
        steps.extend((0..9).map(|cell| Step::Load(cell / 3, cell % 3)));
        steps.push(Step::Load(3, FAR_WORDS));
        for _ in 0..length {
            let mut earlier = || random.usize(..steps.len()).max(random.usize(..steps.len()));
            let inputs = [earlier(), earlier(), earlier()];
            steps.push(match random.u8(..20) {
                0 => Step::Moved(Move::Left(random.u8(..64)), inputs[0]),
                1 => Step::Moved(Move::Right(random.u8(..64)), inputs[0]),
                2 => Step::Moved(Move::RotateDown, inputs[0]),
                3 => Step::Moved(Move::RotateUp, inputs[0]),
                4 if lanes > 2 => Step::Reversed(inputs[0]),
                _ => Step::Gate(inputs, random.u8(..)),
            });
        }
        let outputs = [steps.len() - 1, random.usize(..steps.len())];
        Self { steps, outputs }
    }

    fn write(&self, program: &mut Program, lanes: usize) -> usize {
        let at = |stream: usize, word: usize| Address { stream, lane: word * lanes };
        let reversal = std::array::from_fn::<u32, 16, _>(|it| (!it % (2 * lanes)) as u32);
        for window in 0..STRIDE_WORDS {
            let mut nodes: Vec<Node> = Vec::new();
            for &step in &self.steps {
                nodes.push(match step {
                    Step::Load(stream, word) => program.load(at(stream, window + word)),
                    Step::Constant(lane) => program.splat(lane),
                    Step::Gate(inputs, table) => {
                        program.gate(Gate { inputs: inputs.map(|it| nodes[it]), table })
                    }
                    Step::Moved(way, input) => program.moved(way, nodes[input]),
                    Step::Reversed(input) => {
                        let sources = program.constant(bytemuck::cast(reversal));
                        program.moved(Move::Permute(sources), nodes[input])
                    }
                });
            }
            for (stream, output) in self.outputs.into_iter().enumerate() {
                program.store(at(stream, window + 1), nodes[output]);
            }
        }
        STRIDE_WORDS * lanes
    }

    /// The same, lane by lane.
    fn expected(&self, streams: &[Vec<u64>; 4], lanes: usize, windows: usize) -> [Vec<u64>; 4] {
        let mut after = streams.clone();
        for window in 0..windows {
            let mut words: Vec<Vec<u64>> = Vec::new();
            for &step in &self.steps {
                let half = |input: usize, half: usize| {
                    words[input][half / 2] >> (half % 2 * 32) & 0xffff_ffff
                };
                let halves = |input, lane: usize, source: &dyn Fn(usize) -> usize| {
                    half(input, source(2 * lane)) | half(input, source(2 * lane + 1)) << 32
                };
                let lane = |lane: usize| match step {
                    Step::Load(stream, word) => streams[stream][(window + word) * lanes + lane],
                    Step::Constant(value) => value,
                    Step::Gate(inputs, table) => {
                        let row = |bit: u32| {
                            inputs.iter().fold(0, |row, &it| 2 * row + (words[it][lane] >> bit & 1))
                        };
                        (0..64).map(|bit| (u64::from(table) >> row(bit) & 1) << bit).sum()
                    }
                    Step::Moved(Move::Left(bits), input) => words[input][lane] << bits,
                    Step::Moved(Move::Right(bits), input) => words[input][lane] >> bits,
                    Step::Moved(Move::RotateDown, input) => {
                        halves(input, lane, &|it| it & !3 | (it + 1) & 3)
                    }
                    Step::Moved(_, input) => halves(input, lane, &|it| it & !3 | (it + 3) & 3),
                    Step::Reversed(input) => halves(input, lane, &|it| 2 * lanes - 1 - it),
                };
                words.push((0..lanes).map(lane).collect());
            }
            for (stream, output) in after.iter_mut().zip(self.outputs) {
                stream[(window + 1) * lanes..][..lanes].copy_from_slice(&words[output]);
            }
        }
        after
    }
}

#[test]
fn random_programs_do_what_they_say_with_any_number_of_values_at_once() {
    let mut random = Rng::with_seed(1);
    for simd in InstructionSet::all() {
        let lanes = simd.lanes();
        for length in [0, 1, 3, 10, 30, 100, 400].repeat(12) {
            let (case, iterations) =
                (Case::new(&mut random, length, lanes), random.usize(..12) << random.u8(..3));
            let windows = STRIDE_WORDS * iterations;
            let mut streams = [2, 2, 2, FAR_WORDS]
                .map(|more| (0..(windows + more) * lanes).map(|_| random.u64(..)).collect());
            let expected = case.expected(&streams, lanes, windows);
            let mut program = Program::new(simd);
            let stride = case.write(&mut program, lanes);
            let routine = Routine::new(&program.finish(stride), simd);
            routine.run(
                streams.each_mut().map(|it| shared(it)),
                iterations,
                &mut routine.scratch(),
            );
            assert!(streams == expected, "{length} steps, {iterations} times, {simd:?}");
        }
    }
}

#[test]
fn a_stream_that_is_too_short_is_refused() {
    for simd in InstructionSet::all() {
        let mut program = Program::new(simd);
        let word = program.load(Address { stream: 0, lane: 1 });
        program.store(Address { stream: 1, lane: 0 }, word);
        let routine = Routine::new(&program.finish(simd.lanes()), simd);
        let runs = |[source, target]: [usize; 2]| {
            let [mut source, mut target] = [source, target].map(|lanes| vec![0_u64; lanes]);
            let streams = [shared(&mut source), shared(&mut target), &[], &[]];
            let run = || routine.run(streams, 3, &mut routine.scratch());
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_ok()
        };
        let lanes = 3 * simd.lanes();
        assert!(runs([lanes + 1, lanes]) && !runs([lanes, lanes]) && !runs([lanes + 1, lanes - 1]));
    }
}

#[test]
fn a_loop_that_machine_code_cannot_hold_is_interpreted() {
    let simd = InstructionSet::best();
    let mut program = Program::new(simd);
    program.store(Address { stream: 0, lane: 0 }, ONES);
    let routine = Routine::new(&program.finish(1 << 28), simd);
    let mut lanes = vec![0_u64; simd.lanes()];
    routine.run([shared(&mut lanes), &[], &[], &[]], 1, &mut routine.scratch());
    assert!(routine.is_interpreted() && lanes.iter().all(|&lane| lane == u64::MAX));
}
