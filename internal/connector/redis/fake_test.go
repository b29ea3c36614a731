package redis

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	okReply   = "+OK\r\n"
	wrongType = "-WRONGTYPE Operation against a key holding the wrong kind of value\r\n"
	// hangUp is the reply that closes the connection.
	hangUp = "hang up"
)

// fake is as much of a Redis server as the connector uses. Nothing ever disturbs a WATCH.
type fake struct {
	url string

	mutex sync.Mutex
	// keys has a nil hash for a name that holds something else.
	keys map[string]map[string]string
	// intercept, if set, sees each command's name first. Any reply but "" takes the place of running it.
	intercept func(command string) (reply string)
}

func startFake(t *testing.T) *fake {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	f := &fake{url: "redis://" + listener.Addr().String(), keys: map[string]map[string]string{}}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go f.serve(conn)
		}
	}()
	return f
}

// locked runs work between two commands.
func (f *fake) locked(work func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	work()
}

// on has answer intercept a command.
func (f *fake) on(command string, answer func() (reply string)) {
	f.locked(func() {
		f.intercept = func(sent string) string {
			if sent == command {
				return answer()
			}
			return ""
		}
	})
}

func (f *fake) serve(conn net.Conn) {
	defer conn.Close()
	var queue [][]string // nil outside a MULTI
	for from := bufio.NewReader(conn); ; {
		words, err := readCommand(from)
		if err != nil {
			return
		}
		var reply string
		if f.locked(func() { reply, queue = f.answer(words, queue) }); reply == hangUp {
			return
		}
		_, _ = io.WriteString(conn, reply) // the next read fails too
	}
}

func readCommand(from *bufio.Reader) (words []string, err error) {
	var count, length int
	for _, err = fmt.Fscanf(from, "*%d\n", &count); err == nil && len(words) < count; {
		if _, err = fmt.Fscanf(from, "$%d\n", &length); err == nil {
			word := make([]byte, length+len("\r\n"))
			_, err = io.ReadFull(from, word)
			words = append(words, string(word[:length]))
		}
	}
	return words, err
}

func (f *fake) answer(words []string, queue [][]string) (reply string, stillQueued [][]string) {
	if f.intercept != nil {
		if reply = f.intercept(words[0]); reply != "" {
			return reply, nil
		}
	}
	switch {
	case words[0] == "multi":
		return okReply, [][]string{}
	case words[0] == "exec":
		reply = fmt.Sprintf("*%d\r\n", len(queue))
		for _, queued := range queue {
			reply += f.run(queued[0], queued[1], queued[2:])
		}
		return reply, nil
	case queue != nil:
		return "+QUEUED\r\n", append(queue, words)
	case words[0] == "hello":
		return list("mode", "standalone"), nil
	case words[0] == "scan":
		return "*2\r\n$1\r\n0\r\n" + list(slices.Sorted(maps.Keys(f.keys))...), nil
	case words[0] == "watch" || words[0] == "unwatch":
		return okReply, nil
	}
	return f.run(words[0], words[1], words[2:]), nil
}

// run runs a command on one key. Those that give a count give 0.
func (f *fake) run(command, name string, rest []string) (reply string) {
	hash, exists := f.keys[name]
	switch {
	case command == "del":
		delete(f.keys, name)
	case exists && hash == nil:
		return wrongType
	case command == "hkeys":
		return list(slices.Collect(maps.Keys(hash))...)
	case command == "hgetall":
		var pairs []string
		for field, value := range hash {
			pairs = append(pairs, field, value)
		}
		return list(pairs...)
	case command == "hdel":
		maps.DeleteFunc(hash, func(field, _ string) bool { return slices.Contains(rest, field) })
	case command == "hset" || command == "hsetnx":
		if !exists {
			f.keys[name] = map[string]string{}
		}
		for pair := range slices.Chunk(rest, 2) {
			if _, isSet := hash[pair[0]]; !isSet || command == "hset" {
				f.keys[name][pair[0]] = pair[1]
			}
		}
	default:
		return "-ERR unknown command\r\n"
	}
	return ":0\r\n"
}

func list(texts ...string) string {
	var reply strings.Builder
	fmt.Fprintf(&reply, "*%d\r\n", len(texts))
	for _, text := range texts {
		fmt.Fprintf(&reply, "$%d\r\n%s\r\n", len(text), text)
	}
	return reply.String()
}
