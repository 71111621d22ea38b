#!/usr/bin/env bash
# Installs what building and testing Steeple needs, and leaves alone what is already there.
#
# usage: setup.sh [--lint]      --lint adds the linters that .ci/run calls
set -euo pipefail

data=${XDG_DATA_HOME:-$HOME/.local/share}/steeple
# Pinned, because PTX and cubins must not be newer than the driver that loads them.
cuda_wheels=(nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88 nvidia-cuda-crt==13.0.88
  nvidia-cuda-cccl==13.0.85 nvidia-cuda-runtime==13.0.96)
lint_wheels=(ruff==0.14.0 mypy==1.18.2)

say() { echo "setup: $*" >&2; }
have() { command -v "$1" >/dev/null; }
on_debian() { have apt-get && have dpkg-query; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Installs those of the named Debian packages that are missing.
install_packages() {
  local package missing=()
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ] && ! have sudo; then
    say "as root, run: apt-get update && apt-get install ${missing[*]}"
    exit 1
  fi
  say "installing Debian packages: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Unpacks wheels into the folder $1.
install_wheels() {
  if ! python3 -m pip --version >/dev/null 2>&1; then
    on_debian || { say "install Python 3 with pip, which fetches these: ${*:2}"; exit 1; }
    install_packages python3-pip
  fi
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --only-binary=:all: --no-compile --target "$@"
}

# Downloads go to a scratch folder and then move into place, so an interrupted run leaves nothing half made.
open_scratch() {
  mkdir -p "$data"
  scratch=${scratch:-$(mktemp -d "$data/partial.XXXXXX")}
  trap 'rm -rf "$scratch"' EXIT
}

set_up_llvm() {
  if on_debian; then
    install_packages build-essential llvm-22-dev clang-22 lld-22 libpolly-22-dev libomp-22-dev \
      libzstd-dev zlib1g-dev libffi-dev python3 gdb
    return
  fi
  local config bin
  for config in "${LLVM_SYS_221_PREFIX:-/nonexistent}/bin/llvm-config" llvm-config-22 llvm-config; do
    [[ "$("$config" --version 2>/dev/null)" = 22.* ]] || continue
    bin=$("$config" --bindir)
    [ -x "$bin/clang++" ] && [ -x "$bin/ld.lld" ] && return
  done
  say "install LLVM 22 with its headers, clang 22 and lld 22, and put llvm-config on PATH. For example:"
  say "  conda install -c conda-forge llvmdev=22 llvm-tools=22 clangxx=22 lld=22 llvm-openmp=22"
  exit 1
}

# Puts what the machine already has, $1, at the fixed place $2 where the tests look for it.
link_existing() {
  say "using $1"
  mkdir -p "$(dirname "$2")"
  ln -sfT "$(realpath "$1")" "$2"
}

set_up_cuda() {
  [ ! -x "$data/cuda/bin/ptxas" ] || return 0
  # A toolkit that the machine has was chosen to suit its driver.
  local root ptxas
  ptxas=$(realpath "$(command -v ptxas)" 2>/dev/null || true)
  for root in "${CHPL_CUDA_PATH:-}" "${ptxas%/bin/ptxas}" /usr/local/cuda; do
    if [ -x "$root/bin/ptxas" ] && [ -d "$root/nvvm/libdevice" ]; then
      link_existing "$root" "$data/cuda"
      return
    fi
  done
  say "installing NVIDIA's compiler wheels in $data/cuda: ${cuda_wheels[*]}"
  open_scratch
  install_wheels "$scratch/wheels" --no-deps "${cuda_wheels[@]}"
  rm -rf "$data/cuda"
  mv "$scratch/wheels/nvidia/cu13" "$data/cuda"
}

set_up_rocm() {
  local folder root=${CHPL_ROCM_PATH:-/opt/rocm}
  if on_debian && [ ! -d "$root" ]; then install_packages rocm-device-libs libamdhip64-dev; fi
  [ ! -d "$data/rocm/lib/amdgcn" ] || return 0
  for folder in "$root"/{,lib/}amdgcn /usr/{lib/x86_64-linux-gnu,lib64}/amdgcn; do
    if [ -d "$folder" ]; then
      link_existing "$folder" "$data/rocm/lib/amdgcn"
      return
    fi
  done
  say "for AMD GPUs, install ROCm's device libraries (rocm-device-libs) and HIP's headers, and set CHPL_ROCM_PATH"
}

set_up_linters() {
  if on_debian; then install_packages shellcheck clang-format-22; fi
  [ ! -x "$data/lint/bin/ruff" ] || return 0
  say "installing ${lint_wheels[*]} in $data/lint"
  open_scratch
  install_wheels "$scratch/lint" "${lint_wheels[@]}"
  mv "$scratch/lint" "$data/lint"
}

have cargo || { say "install Rust 1.95 or later, with cargo"; exit 1; }
set_up_llvm
set_up_cuda
set_up_rocm
if [ "${1:-}" = --lint ]; then set_up_linters; fi
