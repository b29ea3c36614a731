#!/usr/bin/env bash
# Shows that the simulation finds faults: it runs with each of these planted in turn, and must fail.
# The sources are not changed, since the compiler is given an overlay. With --check it only sees that each fault still has its place.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0 mode=${1:-}

plant() {
  local fault=$1 file=$2 right=$3 wrong=$4 text
  text=$(<"$file")
  [[ $text == *"$right"* ]] || { echo "$file no longer has: $right" >&2 && exit 1; }
  [[ $mode != --check ]] || return 0
  printf '%s\n' "${text/"$right"/"$wrong"}" >"$work/planted.go"
  printf '{"Replace": {"%s": "%s"}}' "$PWD/$file" "$work/planted.go" >"$work/overlay.json"
  go test -overlay "$work/overlay.json" -vet=off -count=1 ./tests/oracle -run Simulation -seeds 3000 -failures 1 >"$work/log" || true
  if found=$(grep -om1 'seed [0-9]*:' "$work/log"); then
    echo "found, at ${found%:}: $fault"
  else
    echo "MISSED: $fault"
    tail -n 20 "$work/log"
    status=1
  fi
}

plant "a join frees its rows a microsecond early" join/expire.go 'oneIf(t >= cutoff)' 'oneIf(t > cutoff)'
plant "a window takes no account of ALLOWED LATENESS in a row that is behind" window/assign.go 'arrivals[row] - a.lateness' 'arrivals[row]'
plant "DEDUP forgets a key a microsecond early" internal/order/dedup.go 'd.since[id] < turn-d.Span' 'd.since[id] <= turn-d.Span'
plant "RESEQUENCE gives up a microsecond late" internal/order/resequence.go 'turn+r.Timeout <= now' 'turn+r.Timeout < now'
plant "LAST and AS OF take a row at the watermark for late" join/last.go 't >= arrivals[row]' 't > arrivals[row]'
plant "a job's output does not carry its order" planner/ties.go '; r.flow == sorted {' '; r.flow >= asRead {'
plant "a commit does not sync its data" internal/store/file.go 'err := handle.Sync()' 'var err error'
plant "a commit does not sync the manifest" internal/store/manifest.go 'err := m.handle.Sync()' 'err := error(nil)'
exit "$status"
