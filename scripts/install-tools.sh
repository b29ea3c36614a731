#!/usr/bin/env bash
# Installs pinned development tools into .cache/tools. Running it again changes nothing.
#
#   scripts/install-tools.sh [avro] [clients] [duckdb] [flink] [flink-cluster] [flink-kafka] [golangci-lint] [kafka] [kcat]
#                            [mariadb] [postgres] [redis]    (default: all)
#
# DuckDB, Flink and golangci-lint come from conda-forge, through micromamba; Kafka and
# Flink's connector for it, and PostgreSQL's JDBC driver, from Maven Central, through mvn. kcat, the database servers, psql, Chromium, Python's modules,
# Maven, a JDK and GNU time, which the benchmark measures with, come from apt-get if they are missing.
set -euo pipefail

duckdb=duckdb-cli=1.5.1
flink=apache-flink-libraries=2.2.0
golangci_lint=golangci-lint=2.12.2
kafka=(org.apache.kafka:kafka_2.13:4.1.1 org.apache.kafka:kafka-tools:4.1.1 org.slf4j:slf4j-simple:1.7.36)
flink_kafka=org.apache.flink:flink-sql-connector-kafka:5.0.0-2.2
jdbc=org.postgresql:postgresql:42.7.7
flink_cluster=(org.apache.flink:flink-sql-gateway:2.2.0 org.apache.flink:flink-connector-jdbc-core:4.1.0-2.2
  org.apache.flink:flink-connector-jdbc-postgres:4.1.0-2.2 io.openlineage:openlineage-sql-java:1.32.0 io.openlineage:openlineage-java:1.32.0
  "$jdbc" "$flink_kafka")
maven_plugin=org.apache.maven.plugins:maven-dependency-plugin:3.8.1

tools=$(cd "$(dirname "$0")/.." && pwd)/.cache/tools

die() {
  echo "install-tools: $*" >&2
  exit 1
}

# installed PREFIX SPEC tests the stamp, which is written last so that an interrupted install is redone.
installed() {
  [[ -f $1/.installed && $(<"$1/.installed") == "$2" ]]
}

# conda_install NAME SPEC [FLAG...] makes $tools/NAME hold the package SPEC.
conda_install() {
  local prefix=$tools/$1 spec=$2
  shift 2
  if installed "$prefix" "$spec"; then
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

# apt_install_server PACKAGE WHAT is apt_install that does not start the package's service: the tests start their own.
apt_install_server() (
  policy=/usr/sbin/policy-rc.d
  # A policy that is there already is the administrator's, and stays.
  if ((EUID == 0)) && command -v apt-get >/dev/null && [[ ! -e $policy ]]; then
    trap 'rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' >"$policy"
    chmod +x "$policy"
  fi
  apt_install "$@"
)

need_jdk() {
  command -v javac >/dev/null || apt_install default-jdk-headless "a JDK (17 or 21)"
}

# maven_install NAME FLAG GROUP:ARTIFACT:VERSION... makes $tools/NAME/jars hold those jars.
maven_install() {
  local prefix=$tools/$1 flag=$2 spec group artifact version
  shift 2
  need_jdk
  if installed "$prefix" "$*"; then
    return
  fi
  command -v mvn >/dev/null || apt_install maven Maven
  echo "install-tools: installing $*" >&2
  rm -rf "$prefix"
  mkdir -p "$prefix"
  {
    echo '<project><modelVersion>4.0.0</modelVersion>'
    echo '<groupId>stsql</groupId><artifactId>tools</artifactId><version>0</version><dependencies>'
    for spec; do
      IFS=: read -r group artifact version <<<"$spec"
      echo "<dependency><groupId>$group</groupId><artifactId>$artifact</artifactId><version>$version</version></dependency>"
    done
    echo '</dependencies></project>'
  } >"$prefix/pom.xml"
  mvn --batch-mode --quiet --file "$prefix/pom.xml" "$maven_plugin:copy-dependencies" \
    -DincludeScope=runtime -DoutputDirectory="$prefix/jars" "$flag" >&2
  echo "$*" >"$prefix/.installed"
}

need_python_modules() {
  local module
  for module; do
    /usr/bin/python3 -c "import $module" 2>/dev/null || apt_install "python3-${module//_/-}" "the Python module $module"
  done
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
  need_jdk
  # Only the jars are wanted, not the Python that the package depends on.
  conda_install flink "$flink" --no-deps
  # Where a Python package lands without Python is up to micromamba; give the jars a fixed place.
  local jar
  jar=$(cd "$tools/flink" && find . -name 'flink-dist-*.jar' -print -quit)
  [[ -n $jar ]] || die "$flink holds no flink-dist jar; delete $tools/flink and try again"
  ln -sfn "$(dirname "$jar")" "$tools/flink/jars"
}

(($#)) || set -- avro clients duckdb flink flink-cluster flink-kafka golangci-lint kafka kcat mariadb postgres redis
for tool; do
  case $tool in
  avro) need_python_modules avro snappy zstandard ;;
  clients) # of stsql serve
    command -v psql >/dev/null || apt_install postgresql-client psql
    command -v chromium >/dev/null || apt_install chromium Chromium
    need_python_modules psycopg prometheus_client
    maven_install jdbc -DexcludeTransitive=true "$jdbc"
    ;;
  duckdb)
    need_gnu_time
    conda_install duckdb "$duckdb"
    ;;
  flink)
    need_gnu_time
    install_flink
    ;;
  golangci-lint) conda_install golangci-lint "$golangci_lint" ;;
  # What a cluster needs besides Flink itself: the SQL gateway, and the connectors for Kafka and PostgreSQL.
  flink-cluster) maven_install flink-cluster -DexcludeTransitive=true "${flink_cluster[@]}" ;;
  # The connector's jar has its dependencies inside.
  flink-kafka) maven_install flink-kafka -DexcludeTransitive=true "$flink_kafka" ;;
  kafka) maven_install kafka -DexcludeTransitive=false "${kafka[@]}" ;;
  kcat) command -v kcat >/dev/null || apt_install kcat kcat ;;
  mariadb) PATH=$PATH:/usr/sbin command -v mariadbd >/dev/null || apt_install_server mariadb-server MariaDB ;;
  postgres)
    command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
      apt_install_server postgresql PostgreSQL
    ;;
  redis) command -v redis-server >/dev/null || apt_install_server redis-server Redis ;;
  *) die "unknown tool '$tool'; choose from avro, clients, duckdb, flink, flink-cluster, flink-kafka, golangci-lint, kafka, kcat, mariadb, postgres and redis" ;;
  esac
done
