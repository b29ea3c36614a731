#!/usr/bin/env bash
# Builds static archives for Linux, macOS and Windows on amd64 and arm64, a .deb for each Linux one,
# and their checksums, in dist/. It needs Go, git, tar, zip and dpkg-deb.
#
#   scripts/release.sh [VERSION [OS/ARCH...]]     # such as 1.2.0 linux/amd64
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

version=${1:-0.0.0+$(git rev-parse --short HEAD)}
version=${version#v}
targets=("${@:2}")
((${#targets[@]})) || targets=({linux,darwin,windows}/{amd64,arm64})
if [[ ! $version =~ ^[0-9][0-9A-Za-z.+~-]*$ ]]; then
  echo "release: '$version' is no version; write it like 1.2.0" >&2
  exit 2
fi
for tool in tar zip dpkg-deb; do
  command -v "$tool" >/dev/null || { echo "release: install $tool first" >&2 && exit 1; }
done

dist=$PWD/dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf "$dist"
mkdir -p "$dist" "$work/completions"

go build -o "$work/stsql" ./cmd/stsql
for shell in bash zsh fish powershell; do
  "$work/stsql" completion "$shell" >"$work/completions/stsql.$shell"
done

# The licences of the libraries ask to go along with a binary that has them inside.
licences() {
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/stsql | sort -u | while read -r module dir; do
    printf '\n==== %s\n\n' "$module"
    find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) -exec cat {} +
  done
}

# deb packs an unpacked archive.
deb() {
  local from=$1 arch=$2 root=$work/deb-$2
  install -D "$from/stsql" "$root/usr/bin/stsql"
  install -Dm644 packaging/stsql.service "$root/usr/lib/systemd/system/stsql.service"
  install -Dm644 packaging/pipeline.sql "$root/etc/stsql/pipeline.sql"
  install -Dm644 "$from/completions/stsql.bash" "$root/usr/share/bash-completion/completions/stsql"
  install -Dm644 "$from/completions/stsql.zsh" "$root/usr/share/zsh/vendor-completions/_stsql"
  install -Dm644 "$from/completions/stsql.fish" "$root/usr/share/fish/vendor_completions.d/stsql.fish"
  install -Dm644 LICENSE "$root/usr/share/doc/stsql/copyright"
  cp -R "$from"/{README.md,LIBRARY_LICENSES,docs,examples} "$root/usr/share/doc/stsql"
  cp -R packaging/deb "$root/DEBIAN"
  sed -e "s/\$VERSION/$version/" -e "s/\$ARCH/$arch/" packaging/deb/control >"$root/DEBIAN/control"
  dpkg-deb --root-owner-group -Zgzip --build "$root" "$dist/stsql_${version}_$arch.deb" >/dev/null
}

for target in "${targets[@]}"; do
  echo "release: $target" >&2
  export GOOS=${target%/*} GOARCH=${target#*/} CGO_ENABLED=0
  name=stsql_${version}_${GOOS}_$GOARCH
  mkdir "$work/$name"
  # A guided build takes several times as long, so it is made only where the profile was recorded and its gain measured.
  profile=off
  [[ $target != linux/amd64 ]] || profile=cmd/stsql/cpu.pgo
  go build -trimpath -pgo="$profile" -ldflags "-s -w -X main.release=$version" -o "$work/$name/" ./cmd/stsql
  cp -R README.md LICENSE docs examples "$work/completions" "$work/$name"
  licences >"$work/$name/LIBRARY_LICENSES"
  if [[ $GOOS == windows ]]; then
    (cd "$work" && zip -qr "$dist/$name.zip" "$name")
  else
    tar -C "$work" -czf "$dist/$name.tar.gz" "$name"
  fi
  [[ $GOOS != linux ]] || deb "$work/$name" "$GOARCH"
done

cd "$dist"
if command -v sha256sum >/dev/null; then sha256sum stsql_*; else shasum -a 256 stsql_*; fi >SHA256SUMS
cat SHA256SUMS
