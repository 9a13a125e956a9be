// Runs a B3/S23 pattern with lifelib and prints its population modulo 2^30 + 3, which is how
// lifelib counts.
//
//     lifelib-driver tiles|tall-tiles|hashlife FILE GENERATIONS
//
// The tile engines read RLE and take even counts only. HashLife reads RLE and macrocell.

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include "pattern2.h"
#include "upattern.h"

const uint32_t POPULATION_MODULUS = (1u << 30) + 3;
const uint64_t HASHLIFE_MEGABYTES = 4000;

static std::string rle_body(const char *path) {
    std::ifstream file(path);
    std::string body, line;
    while (std::getline(file, line)) {
        if (!line.empty() && line[0] != '#' && line[0] != 'x') body += line;
    }
    return body;
}

// Neither engine is freed: the time of the whole process is what counts.
template <class Universe> static uint32_t run_tiles(const char *path, uint64_t generations) {
    auto *universe = new Universe;
    universe->insertPattern(rle_body(path));
    universe->advance(0, 0, generations);
    return universe->totalPopulation();
}

static uint32_t run_hashlife(const char *path, uint64_t generations) {
    auto *tree = new apg::lifetree<uint32_t, 1>(HASHLIFE_MEGABYTES);
    apg::pattern start(tree, std::string(path));
    return start.advance("b3s23", generations).popcount(POPULATION_MODULUS);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        std::cerr << "usage: lifelib-driver tiles|tall-tiles|hashlife FILE GENERATIONS\n";
        return 2;
    }
    using SquareTiles = apg::upattern<apg::VTile28, 28, 28>;
#ifdef __AVX512F__
    using TallTiles = apg::upattern<apg::VTile44, 28, 44>;
#else
    using TallTiles = SquareTiles;
#endif
    const std::string engine = argv[1];
    const auto run = engine == "hashlife"     ? run_hashlife
                     : engine == "tall-tiles" ? run_tiles<TallTiles>
                                              : run_tiles<SquareTiles>;
    std::cout << run(argv[2], std::strtoull(argv[3], nullptr, 10)) << "\n";
}
