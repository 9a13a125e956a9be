# shellcheck shell=bash
# What the scripts here share. Source it: it stops on errors and moves to the repository's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Tools that Debian does not package are kept here between runs.
TOOLS=${LIDKA_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lidka}
# The newest Rust for which conda-forge has the standard libraries of other targets.
CONDA_RUST=1.94.0
# The library's tests of everything that depends on the instruction set. The one left out tests
# bookkeeping, and takes minutes under an emulator.
# shellcheck disable=SC2034
KERNEL_TESTS=(simd:: kernel:: engine:: --skip removing_ships_changes_nothing)
# What lidka-mpi needs, also for a check of the whole workspace.
# shellcheck disable=SC2034
MPI_PACKAGES=(libopenmpi-dev openmpi-bin libclang-dev)
# Where cargo puts the programs of a development build.
# shellcheck disable=SC2034
PROGRAMS=$(realpath -m "${CARGO_TARGET_DIR:-target}/debug")

PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

fail() {
    echo "error: $*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the given Debian packages that are missing.
need_packages() {
    local package missing=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} != 0 ] || return 0
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts conda-forge's Rust first on PATH, with the standard library of the given target if any.
use_conda_rust() {
    has micromamba || fail "this needs rustup that can reach its server, or micromamba"
    local prefix=$TOOLS/rust-$CONDA_RUST action=install packages=("rust=$CONDA_RUST") part=${1:-}
    if [ "$part" = x86_64-pc-windows-gnu ]; then
        # conda-forge lacks this standard library, so cargo builds it from source.
        part=src
        packages+=("rust-src=$CONDA_RUST")
        export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std
    elif [ -n "$part" ]; then
        packages+=("rust-std-$part=$CONDA_RUST")
    fi
    [ -d "$prefix/conda-meta" ] || action=create
    [ -d "$prefix/lib/rustlib/$part" ] ||
        micromamba "$action" -y -q -p "$prefix" -c conda-forge "${packages[@]}"
    PATH=$prefix/bin:$PATH
}

# Installs the given packages of conda-forge together, and sets $CONDA to their folder.
need_conda_packages() {
    CONDA=$TOOLS/$(echo "$@" | tr ' =' '_-')
    [ ! -d "$CONDA/conda-meta" ] || return 0
    has micromamba || fail "this needs micromamba, to install $*"
    micromamba create -y -q -p "$CONDA" -c conda-forge "$@"
}

# Makes sure that cargo, rustfmt and clippy are on PATH.
need_rust() {
    need_packages build-essential ca-certificates curl
    if has cargo; then
        { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 ||
            rustup component add rustfmt clippy
    elif has micromamba; then
        use_conda_rust
    else
        curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path
    fi
}

# Makes sure that the cargo on PATH can build for the given target.
need_target() {
    [ ! -d "$(rustc --print sysroot)/lib/rustlib/$1" ] || return 0
    if has rustup && timeout 300 rustup target add "$1" 2>/dev/null; then
        return 0
    fi
    use_conda_rust "$1"
}

# Builds $PROGRAMS/lidka as `cargo test` does. `cargo build` gives dependencies other features, and
# so would compile the library again.
build_lidka() {
    cargo test --locked -q --no-run --test command
}

# Builds what the given options of `cargo test` select, and prints the library's test program.
unit_test_program() {
    cargo test --locked --no-run --message-format json-render-diagnostics "$@" |
        sed -n 's|.*"executable":"\([^"]*/deps/lidka-[0-9a-f]*\)".*|\1|p' | grep .
}

# Passes on the output of a test program, and fails unless it says that some tests ran and passed.
expect_tests_to_pass() {
    awk '{ print; fflush() } /test result: ok\. [1-9]/ { passed = 1 } END { exit !passed }'
}
