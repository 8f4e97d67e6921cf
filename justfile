# Run these as `scripts/dev RECIPE`, which first installs what the recipe needs.
set positional-arguments
set shell := ["bash", "-euo", "pipefail", "-c"]

# List the recipes
default:
    @just --list --unsorted

# Analyse real C++, catch the exit that LLVM's tsan pass misses, and fix it
demo:
    cargo run --quiet --example demo

# All that CI runs
test: lint suite leaks cmake-example packaging (version "19")

# Formatting, clippy and the API documentation, which must build without LLVM
lint:
    cargo fmt --all --check
    cargo check --workspace
    cargo clippy --workspace --all-targets --test many -- -D warnings
    export DOCS_RS=1 LLVM_SYS_221_PREFIX=/nonexistent RUSTDOCFLAGS="-D warnings"; \
    library=(--target-dir target/without-llvm -p ir-harness --features inkwell/llvm22-1-no-llvm-linking); \
    cargo clippy "${library[@]}" -- -D warnings; \
    cargo doc "${library[@]}" --features lit --no-deps

# The test suite, on LLVM 22
suite *arguments:
    cargo test --workspace "$@"

# The suite under LeakSanitizer, which is first shown to notice a leak
leaks:
    @if report=$(scripts/leak-check --test process -- --ignored deliberate_leak 2>&1); then echo "a deliberate leak went unnoticed"; exit 1; else grep "SUMMARY: LeakSanitizer" <<<"$report"; fi
    scripts/leak-check --workspace

# The suite on one LLVM, from 18 to 22
version major *arguments:
    scripts/with-llvm "$@"

# The suite on every supported LLVM
versions: (version "18") (version "19") (version "20") (version "21") suite

# Install from git and from the packages, and run the tutorials and the design's examples
packaging:
    scripts/check-packaging

# Build the CMake project in examples/, and run its lit suite, check and fuzz under ctest
cmake-example:
    cargo build --quiet --workspace --bin ir-harness
    target=$(realpath "${CARGO_TARGET_DIR:-target}"); \
    cmake -S examples/cmake_plugin -B "$target/cmake_plugin" -DIR_HARNESS="$target/debug/ir-harness" \
        -DLLVM_DIR="${LLVM_SYS_221_PREFIX:-/usr/lib/llvm-22}/lib/cmake/llvm"; \
    cmake --build "$target/cmake_plugin"; \
    ctest --test-dir "$target/cmake_plugin" --output-on-failure --no-tests=error

# Fuzz a pipeline on every core: just fuzz --passes simplifycfg --cases 100000
fuzz *arguments:
    cargo run --quiet --release -p ir-harness-cli -- fuzz "$@"

# Look for faults in LLVM's own passes: just hunt [-s SECONDS] [-c CORPUS] [PASS...]
hunt *arguments:
    scripts/hunt "$@"

# Compare the scev command with opt on each file under a folder
compare-scev folder:
    scripts/compare-scev "$1"

# Compare the interpreter with native code on Csmith's programs: just compare-csmith 500
compare-csmith count *folder:
    scripts/compare-csmith "$@"

# Instrument each file under a folder, and check that it verifies and balances
instrument-folder folder:
    scripts/instrument-folder "$1"

# Compare the lit command's verdicts with a folder's VERDICTS.tsv
lit-verdicts folder *arguments:
    scripts/lit-verdicts "$@"

# The long runs: flat memory, cold starts, valgrind and a million cases
stress:
    scripts/stress

# Ours beside its peers, in release and unoptimised: just bench [unit fuzz execute shrink eh lit ...]
bench *names:
    cargo build --quiet --release -p ir-harness-cli
    cargo bench --quiet --bench compare -- "$@"
    cargo build --quiet -p ir-harness-cli
    cargo bench --quiet --profile dev --bench compare -- ${@:-unit fuzz execute shrink eh lit properties growth}
