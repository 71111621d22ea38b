#!/usr/bin/env bash
# Makes a Debian package of a built compiler, and prints its path.
#
# usage: package.sh STEEPLE FOLDER
set -euo pipefail
umask 022

steeple=$1 folder=$2 source=$(dirname "$0")/..
version=$("$steeple" --version | cut -d ' ' -f 2)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
share=$root/usr/share

install -D --strip "$steeple" "$root/usr/bin/steeple"
"$steeple" manual "$share/man/man1"
gzip -9n "$share"/man/man1/*
"$steeple" completions bash | install -D -m 644 /dev/stdin "$share/bash-completion/completions/steeple"
"$steeple" completions zsh | install -D -m 644 /dev/stdin "$share/zsh/vendor-completions/_steeple"
"$steeple" completions fish | install -D -m 644 /dev/stdin "$share/fish/vendor_completions.d/steeple.fish"
install -D -m 644 "$source/LICENSE" "$share/doc/steeple/copyright"
cp -r "$source/docs" "$source/examples" "$share/doc/steeple"

install -D -m 644 /dev/stdin "$root/DEBIAN/control" <<CONTROL
Package: steeple
Version: $version
Architecture: amd64
Maintainer: The Steeple developers
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root" | cut -f 1)
Depends: libllvm22, lld-22, clang-22, libc6-dev
Recommends: rocm-device-libs, libomp-22-dev
Description: Chapel compiler for GPUs and CPUs
 Compiles Chapel 2.x programs for NVIDIA GPUs, AMD GPUs and CPUs.
 For NVIDIA GPUs it also needs CUDA 12 or 13; "steeple doctor" shows what it finds.
CONTROL

mkdir -p "$folder"
package=$folder/steeple_${version}_amd64.deb
dpkg-deb --root-owner-group -Zzstd --build "$root" "$package" >&2
echo "$package"
