// Measures how many two-input vector operations this machine does in a second.
//
//     vector-limit BITS THREADS
//
// Prints the seconds that one operation takes, over all threads together.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

// Enough independent chains to hide each operation's latency, and few enough for 16 registers.
const int CHAINS = 12;
const long TURNS = 20000000;

#ifdef __aarch64__
#define VECTOR_REGISTER "+w"
#else
#define VECTOR_REGISTER "+x"
#endif

template <int BITS> static void work() {
    typedef uint64_t Vector __attribute__((vector_size(BITS / 8)));
    Vector chains[CHAINS] = {}, operand = {1};
    for (long turn = 0; turn < TURNS; turn++) {
#pragma GCC unroll 12
        for (int i = 0; i < CHAINS; i++) {
            chains[i] ^= operand;
            // Hides the value from the optimiser, so that every operation is done.
            asm volatile("" : VECTOR_REGISTER(chains[i]));
        }
    }
}

int main(int argc, char **argv) {
    const int bits = argc == 3 ? std::atoi(argv[1]) : 0;
    void (*job)() = bits == 128 ? work<128> : nullptr;
#ifdef __AVX2__
    if (bits == 256) job = work<256>;
#endif
#ifdef __AVX512F__
    if (bits == 512) job = work<512>;
#endif
    if (!job) {
        std::fputs("usage: vector-limit BITS THREADS, with a width that this CPU has\n", stderr);
        return 2;
    }
    std::vector<std::thread> threads(std::max(1, std::atoi(argv[2])));
    const auto started = std::chrono::steady_clock::now();
    for (auto &thread : threads) thread = std::thread(job);
    for (auto &thread : threads) thread.join();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
    std::printf("%g\n", elapsed.count() / (double(TURNS) * CHAINS * threads.size()));
}
