#!/usr/bin/env bash
# Checks the format and lints of every language in the project.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh --lint
export PYTHONPATH=${XDG_DATA_HOME:-$HOME/.local/share}/steeple/lint
PATH=$PYTHONPATH/bin:$PATH

files() { git ls-files --cached --others --exclude-standard -- "$@"; }
scripts_in() { git grep --untracked -lE "^#!.*\b$1\$" || true; }

mapfile -t shell < <(scripts_in '(ba)?sh')
mapfile -t python < <({ files '*.py' && scripts_in python3; } | sort -u)
mapfile -t c_family < <(files '*.c' '*.h' '*.cpp' '*.cu' '*.cuh')

set -x
cargo fmt --all --check
shellcheck "${shell[@]}"
ruff format --check "${python[@]}"
ruff check "${python[@]}"
python3 -m mypy "${python[@]}"
"$(command -v clang-format-22 || echo clang-format)" --dry-run --Werror "${c_family[@]}"
cargo clippy --workspace --all-targets --locked -- -D warnings
