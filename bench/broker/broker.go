// Package broker runs a real Apache Kafka broker on loopback, for benchmarks and integration tests.
package broker

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"stsql/bench/engine"
)

// patience bounds every wait for the broker. A JVM on a busy machine is slow to start.
const patience = 3 * time.Minute

// Broker is one Kafka process, with its folder and ports. It is not safe for concurrent use.
type Broker struct {
	script, dir          string
	port, controllerPort int
	process              *os.Process // nil while the broker is down
	exited               chan struct{}
}

// Start runs a broker on free ports, with its data in dir, until Kill.
func Start(ctx context.Context, dir string) (*Broker, error) {
	root, err := engine.Root(ctx)
	if err != nil {
		return nil, err
	}
	b := &Broker{script: filepath.Join(root, "scripts", "kafka.sh"), dir: dir}
	if b.port, err = freePortPair(); err != nil {
		return nil, err
	}
	b.controllerPort = b.port + 1
	if err := b.Restart(ctx); err != nil {
		return nil, err
	}
	return b, nil
}

// Addr is the host:port for clients. It stays the same through restarts.
func (b *Broker) Addr() string { return loopback(b.port) }

// Kill ends the broker as a crash would, and waits until it is gone.
func (b *Broker) Kill() {
	if b.process == nil {
		return
	}
	_ = b.process.Kill() // it may have exited already
	<-b.exited
	b.process = nil
}

// Restart kills the broker if it is running, starts it on the same data, and waits until it listens.
func (b *Broker) Restart(ctx context.Context) error {
	b.Kill()
	log, err := os.Create(filepath.Join(b.dir, "broker.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(b.script, "run", b.dir, strconv.Itoa(b.port))
	cmd.Env = append(os.Environ(), "KAFKA_CONTROLLER_PORT="+strconv.Itoa(b.controllerPort))
	cmd.Stdout, cmd.Stderr = log, log
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // an exit that matters is reported with the log
		close(exited)
	}()
	b.process, b.exited = cmd.Process, exited

	if err := b.awaitListening(ctx); err != nil {
		b.Kill()
		text, _ := os.ReadFile(log.Name())
		return fmt.Errorf("starting Kafka: %w\n%s", err, text[max(0, len(text)-4096):])
	}
	return nil
}

// awaitListening relies on Kafka opening its port only when it is ready for clients.
func (b *Broker) awaitListening(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		if conn, err := net.DialTimeout("tcp", b.Addr(), time.Second); err == nil {
			return conn.Close()
		}
		select {
		case <-b.exited:
			return errors.New("the broker exited")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// freePortPair returns a free port whose successor is free too. It looks below the range that
// outgoing connections use, so that none of them takes a port while the broker is down.
func freePortPair() (int, error) {
	for range 100 {
		if port := 20_000 + 2*rand.IntN(5_000); free(port) && free(port+1) {
			return port, nil
		}
	}
	return 0, errors.New("found no free ports for Kafka between 20000 and 30000")
}

func free(port int) bool {
	listener, err := net.Listen("tcp", loopback(port))
	return err == nil && listener.Close() == nil
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }
