# What the scripts of this folder share. Each starts by sourcing it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools=${XDG_CACHE_HOME:-$HOME/.cache}/facteur-ci
PATH=$tools/python/bin:$tools/nvcc/bin:$PATH:/usr/sbin
for tool in actionlint addok buf grpcurl kubectl node; do PATH+=:$tools/$tool/bin; done
export PIP_DISABLE_PIP_VERSION_CHECK=1

work=$(mktemp -d)
declare -A running=()
clean_up() {
    for group in "${running[@]}"; do kill -- "-$group" 2>/dev/null || true; done
    wait
    rm -rf "$work"
}
trap clean_up EXIT

step() { printf '\n== %s (%d s so far)\n' "$1" "$SECONDS"; }

# `start NAME COMMAND...` runs a command in the background. It has its own process group, so that it can be stopped whole.
start() {
    set -m
    "${@:2}" </dev/null &>"$work/$1.log" &
    running[$1]=$!
    set +m
}

# `finish NAME` waits for that command, prints its output, and fails if it failed.
finish() {
    local status=0
    wait "${running[$1]}" || status=$?
    unset "running[$1]"
    step "Output of $1, which ended with status $status"
    cat "$work/$1.log"
    return "$status"
}

# `from_conda_forge PROGRAM PACKAGE` installs a package in a folder named after its program.
from_conda_forge() {
    [[ -x $tools/$1/bin/$1 ]] || micromamba create --quiet --yes --prefix "$tools/$1" --channel conda-forge "$2"
}

# Installs the oldest Rust that we support, with Arm's standard library, in $tools/rust-$minimum_rust.
minimum_rust=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
install_minimum_rust() {
    [[ -x $tools/rust-$minimum_rust/bin/rustc ]] ||
        micromamba create --quiet --yes --prefix "$tools/rust-$minimum_rust" --channel conda-forge \
            {rust,rust-std-aarch64-unknown-linux-gnu}="$minimum_rust"
}

# Makes every later Cargo command use the same build of the code.
use_test_build() {
    export RUSTC_WORKSPACE_WRAPPER=$PWD/.ci/compiler CLIPPY_ARGS=--deny=warnings
    # Neither is worth its time in a build that is made once.
    export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
    export PYO3_BUILD_EXTENSION_MODULE=1 PYO3_NO_PYTHON=1
}

# The real sets are not in the repository.
evaluation_sets=${FACTEUR_EVALUATION_SETS:-../shared/data/eval}
