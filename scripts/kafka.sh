#!/usr/bin/env bash
# Runs one Apache Kafka broker on loopback, to try stsql with and to test it against.
#
#   scripts/kafka.sh start|stop|restart [DIR] [PORT]    in the background
#   scripts/kafka.sh run [DIR] [PORT]                   in the foreground
#   scripts/kafka.sh topic NAME [PARTITIONS] [PORT]     creates a topic
#
# DIR holds the topics and broker.log; it is .cache/kafka by default. PORT is the one that
# DIR last had, or 9092. The controller listens on $KAFKA_CONTROLLER_PORT, or PORT + 1.
# $KAFKA_HEAP is the heap's size, 512m by default. The first use installs Kafka into .cache/tools.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
java=(java "-Xmx${KAFKA_HEAP:-512m}" -XX:+UseSerialGC -cp "$root/.cache/tools/kafka/jars/*"
  -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Dorg.slf4j.simpleLogger.showDateTime=true)

die() {
  echo "kafka: $*" >&2
  exit 1
}

usage() {
  sed -n '2,/^set /s/^# \{0,1\}//p' "$0" >&2
  exit 2
}

listening() {
  (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

# running sets $pid and succeeds if this folder's broker is alive. A stale file may name another process.
running() {
  [[ -f $dir/pid ]] && pid=$(<"$dir/pid") &&
    [[ $(ps -ww -o args= -p "$pid") == *"$dir/server.properties"* ]]
}

prepare() {
  local controller=${KAFKA_CONTROLLER_PORT:-$((port + 1))} p
  for p in "$port" "$controller"; do
    ! listening "$p" || die "port $p is in use; choose another, as in: $0 start $dir 19092"
  done
  "$root/scripts/install-tools.sh" kafka
  echo "$port" >"$dir/port"
  cat >"$dir/server.properties" <<EOF
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$controller
advertised.listeners=PLAINTEXT://127.0.0.1:$port
controller.listener.names=CONTROLLER
controller.quorum.voters=1@127.0.0.1:$controller
log.dirs=$dir/data
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=16777216
# The system sizes socket buffers. With the default of 100 KB, a large fetch is sent in many turns.
socket.send.buffer.bytes=-1
socket.receive.buffer.bytes=-1
# A broker that was killed may register again only when its old session has run out.
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=4000
EOF
  [[ -f $dir/data/meta.properties ]] ||
    "${java[@]}" kafka.tools.StorageTool format --config "$dir/server.properties" \
      --cluster-id c3RzcWwtbG9jYWwta2Fma2E >/dev/null
}

start() {
  if running; then
    echo "Kafka is already running on localhost:$(<"$dir/port")"
    return
  fi
  prepare
  # In a process group of its own, the broker outlives a Ctrl-C in this terminal.
  set -m
  nohup "${java[@]}" kafka.Kafka "$dir/server.properties" </dev/null >>"$dir/broker.log" 2>&1 &
  set +m
  local child=$! deadline=$((SECONDS + 180))
  echo "$child" >"$dir/pid"
  until listening "$port"; do
    kill -0 "$child" 2>/dev/null || die "the broker stopped; see $dir/broker.log"
    ((SECONDS < deadline)) || { stop && die "the broker did not start in three minutes; see $dir/broker.log"; }
    sleep 0.2
  done
  echo "Kafka is running on localhost:$port"
}

stop() {
  running || return 0
  kill "$pid"
  local deadline=$((SECONDS + 60))
  while running; do
    ((SECONDS < deadline)) || kill -KILL "$pid"
    sleep 0.2
  done
  rm -f "$dir/pid"
}

case ${1:-} in
start | stop | restart | run) (($# <= 3)) || usage ;;
topic)
  (($# >= 2 && $# <= 4)) || usage
  listening "${4:-9092}" || die "nothing listens on port ${4:-9092}; run: $0 start"
  exec "${java[@]}" org.apache.kafka.tools.TopicCommand --bootstrap-server "127.0.0.1:${4:-9092}" \
    --create --if-not-exists --topic "$2" --partitions "${3:-1}"
  ;;
*) usage ;;
esac

dir=${2:-$root/.cache/kafka}
[[ $1 != stop || -d $dir ]] || exit 0
port=${3:-$(cat "$dir/port" 2>/dev/null || echo 9092)}
[[ $port =~ ^[1-9][0-9]{0,4}$ ]] && ((port < 65536)) || die "'$port' is not a port"
mkdir -p "$dir"
dir=$(cd "$dir" && pwd -P)

case $1 in
start) start ;;
stop) stop ;;
restart)
  stop
  start
  ;;
run)
  ! running || die "a broker is already running in $dir"
  prepare
  echo $$ >"$dir/pid"
  exec "${java[@]}" kafka.Kafka "$dir/server.properties"
  ;;
esac
