#!/usr/bin/env bash
# Checks that a compiler from `cargo install --git`, and one from a .deb, work once the source is gone.
# It installs the last commit. The build must be its own: in a shared target folder, cargo takes the workspace's
# executable for the clone's.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
name=steeple-check-${work##*.}
remove_source() { rm -rf "${work:?}/$name" "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/"$name"-*; }
trap 'remove_source; rm -rf "$work"' EXIT

git clone --quiet . "$work/$name"
# Optimising the compiler would take minutes and show nothing more.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=0
cargo install --quiet --locked --git "file://$work/$name" --root "$work/cargo" --target-dir "$work/$name/target" steeple
package=$("$work/$name/scripts/package.sh" "$work/cargo/bin/steeple" "$work")
dpkg-deb --extract "$package" "$work/deb"
remove_source

cd "$work/deb/usr/share"
test -s man/man1/steeple.1.gz
test -s bash-completion/completions/steeple
for steeple in "$work/cargo/bin/steeple" "$work/deb/usr/bin/steeple"; do
  "$steeple" test --gpu=cpu doc/steeple/examples
  "$steeple" test --gpu-arch=sm_90 --assemble-only doc/steeple/examples
done
