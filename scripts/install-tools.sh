#!/usr/bin/env bash
# Installs pinned development tools into .cache/tools. Running it again changes nothing.
#
#   scripts/install-tools.sh [duckdb] [flink] [golangci-lint]    (default: all three)
#
# The tools come from conda-forge, through micromamba. GNU time, which the benchmark
# measures with, and a JDK for Flink come from apt-get if they are missing.
set -euo pipefail

duckdb=duckdb-cli=1.5.1
flink=apache-flink-libraries=2.2.0
golangci_lint=golangci-lint=2.12.2

tools=$(cd "$(dirname "$0")/.." && pwd)/.cache/tools

die() {
  echo "install-tools: $*" >&2
  exit 1
}

# conda_install NAME SPEC [FLAG...] makes $tools/NAME hold the package SPEC.
conda_install() {
  local prefix=$tools/$1 spec=$2
  shift 2
  # The stamp is written last, so an interrupted install is redone.
  if [[ -f $prefix/.installed && $(<"$prefix/.installed") == "$spec" ]]; then
    return
  fi
  command -v micromamba >/dev/null ||
    die "micromamba is needed to install $spec from conda-forge; install it, put it on PATH and try again"
  echo "install-tools: installing $spec" >&2
  rm -rf "$prefix"
  mkdir -p "$tools"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" "$spec"
  echo "$spec" >"$prefix/.installed"
}

# apt_install PACKAGE WHAT installs a Debian package; WHAT names it for other systems.
apt_install() {
  command -v apt-get >/dev/null || die "$2 is missing; install it with your system's package manager"
  ((EUID == 0)) || die "$2 is missing; run: sudo apt-get install $1"
  echo "install-tools: installing $1" >&2
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1"
}

need_gnu_time() {
  local name
  for name in gtime time; do
    # env finds the program rather than the shell's keyword.
    if [[ $(env "$name" --version 2>&1) == *GNU* ]]; then
      return
    fi
  done
  apt_install time "GNU time"
}

install_flink() {
  command -v javac >/dev/null || apt_install default-jdk-headless "a JDK (17 or 21)"
  # Only the jars are wanted, not the Python that the package depends on.
  conda_install flink "$flink" --no-deps
  # Where a Python package lands without Python is up to micromamba; give the jars a fixed place.
  local jar
  jar=$(cd "$tools/flink" && find . -name 'flink-dist-*.jar' -print -quit)
  [[ -n $jar ]] || die "$flink holds no flink-dist jar; delete $tools/flink and try again"
  ln -sfn "$(dirname "$jar")" "$tools/flink/jars"
}

(($#)) || set -- duckdb flink golangci-lint
for tool; do
  case $tool in
  duckdb)
    need_gnu_time
    conda_install duckdb "$duckdb"
    ;;
  flink)
    need_gnu_time
    install_flink
    ;;
  golangci-lint) conda_install golangci-lint "$golangci_lint" ;;
  *) die "unknown tool '$tool'; choose from duckdb, flink and golangci-lint" ;;
  esac
done
