package screen

import "golang.org/x/sys/unix"

const getMode, setMode, countUnread = unix.TCGETS, unix.TCSETS, unix.TIOCINQ
