#!/usr/bin/env bash
# Runs the tests that need other programs, after installing them. Arguments go to go test;
# with --install it only installs.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-tools.sh avro clients duckdb flink flink-cluster kafka kcat mariadb postgres redis
[[ ${1:-} != --install ]] || exit 0

# The tests build and run programs that go test's cache knows nothing about, hence -count=1.
go test -tags integration -count=1 -timeout 15m ./tests/integration/... "$@"
