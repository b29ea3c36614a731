package exec

import (
	"slices"
	"sync"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/store"
	"stsql/planner"
)

// SavedOperator says where an operator's state is: a base, which is what it saved at BaseWatermarks, and
// then the input that it has had since. Results do not depend on where steps are cut, so
// pushing all that input at once and advancing to Watermarks gives the same state again.
//
// A frame is a byte for the number of the input, and a batch.
type SavedOperator struct {
	// Name and Inputs tell whether the state is this operator's.
	Name   string
	Inputs [][]string

	BaseWatermarks, Watermarks []int64
	// Frames is a small base. A larger one is in File up to BaseEnd, followed by input up to End.
	Frames       [][]byte `json:",omitempty"`
	File         string   `json:",omitempty"`
	BaseEnd, End int64    `json:",omitempty"`
}

// maxInlineBytes is the most state that goes into a checkpoint's own record, and so needs no sync of its own.
const maxInlineBytes = 8 << 10

// journal makes one operator's checkpoints incremental. It records the operator's input as long as that is
// less than its state; beyond that a new base is cheaper, both to write and to read.
type journal struct {
	always bool // see Config.AlwaysJournals
	saved  SavedOperator
	file   *store.File
	// baseBytes is the operator's own measure of its size when the base was saved.
	baseBytes int64

	mu sync.Mutex
	// input is how much has come since the last checkpoint. It is all recorded, or room is negative.
	input, room int64
}

// record is called by the operator's partitions at once. Frame is the caller's buffer.
func (n *journal) record(port int, b *column.Batch, frame *[]byte) error {
	n.mu.Lock()
	size := int64(b.Bytes() + b.Rows)
	n.input, n.room = n.input+size, n.room-size
	isRecording := n.room >= 0
	n.mu.Unlock()
	if !isRecording {
		return nil
	}
	*frame = appendFrame((*frame)[:0], port, b)
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.file.Append(*frame)
}

func appendFrame(dst []byte, port int, b *column.Batch) []byte {
	return column.AppendBatch(append(dst, byte(port)), b)
}

// checkpoint adds the operator's state to a transaction.
func (n *journal) checkpoint(k *keeper, txn *store.Txn, create func() (*store.File, error)) (SavedOperator, error) {
	size := k.bytes()
	if n.file == nil || n.room < 0 || size < n.baseBytes/2 || !k.canReplay() {
		if err := n.rebase(k, txn, create); err != nil {
			return SavedOperator{}, err
		}
		n.baseBytes = size
	}
	n.saved.Watermarks, n.room = k.watermarks(), 0
	if n.file != nil {
		n.saved.End = n.file.Size()
		txn.Keep(n.file, n.saved.End)
		// If as much comes again as last time and would not fit, none of it is worth recording.
		if room := n.roomBeside(size); room > n.input && k.canReplay() {
			n.room = room
		}
	}
	n.input = 0
	return n.saved, nil
}

// roomBeside returns how much more input is worth recording for a state of some size.
func (n *journal) roomBeside(size int64) int64 {
	if n.always {
		size = max(size, 1<<20)
	}
	return max(size, n.saved.BaseEnd) - (n.saved.End - n.saved.BaseEnd)
}

// canReplay is false for the one operator whose state depends on when its rows came.
func (k *keeper) canReplay() bool {
	_, isTimed := k.Node.(*planner.Changes)
	return !isTimed && !k.hasEnded()
}

func (n *journal) rebase(k *keeper, txn *store.Txn, create func() (*store.File, error)) error {
	n.drop(txn)
	n.saved = SavedOperator{Name: k.Name(), Inputs: k.inputTypes(), BaseWatermarks: k.watermarks()}
	var frame []byte
	inline := 0
	err := k.save(func(port int, b *column.Batch) (err error) {
		frame = appendFrame(frame[:0], port, b)
		if n.file != nil {
			return n.file.Append(frame)
		}
		if n.saved.Frames, inline = append(n.saved.Frames, slices.Clone(frame)), inline+len(frame); inline > maxInlineBytes || n.always {
			return n.moveToFile(txn, create)
		}
		return nil
	})
	if n.file != nil {
		n.saved.File, n.saved.BaseEnd = n.file.Name(), n.file.Size()
	}
	return err
}

func (n *journal) moveToFile(txn *store.Txn, create func() (*store.File, error)) error {
	file, err := create()
	if err != nil {
		return err
	}
	txn.OnEnd(func(committed bool) {
		if !committed {
			file.Discard()
		}
	})
	for _, frame := range n.saved.Frames {
		if err := file.Append(frame); err != nil {
			return err
		}
	}
	n.file, n.saved.Frames = file, nil
	return nil
}

// drop removes the stored state when txn commits.
func (n *journal) drop(txn *store.Txn) {
	if n.file != nil {
		txn.Remove(n.file)
	}
	n.file, n.room = nil, 0
}

func (k *keeper) inputTypes() (inputs [][]string) {
	for _, columns := range k.InputColumns() {
		var types []string
		for _, c := range columns {
			types = append(types, c.Type().String())
		}
		inputs = append(inputs, types)
	}
	return inputs
}

// recover gives a new operator its saved state. The job must be replaying.
func (n *journal) recover(k *keeper, saved SavedOperator, files *store.Store) (err error) {
	isEmpty := len(saved.Frames) == 0 && saved.File == ""
	if saved.Name != k.Name() || len(saved.Watermarks) != len(k.inputs) || !isEmpty && !slices.EqualFunc(saved.Inputs, k.inputTypes(), slices.Equal) {
		return diag.Errorf("the job's %s holds rows of other columns than it now takes: %s", saved.Name, k.Detail()).Hintf("%s", ResetAdvice)
	}
	if err := k.advance(saved.BaseWatermarks); err != nil {
		return err
	}
	var b column.Batch
	read := func(frame []byte, take func(int, *column.Batch) error) error {
		if len(frame) == 0 || int(frame[0]) >= len(k.inputs) || column.DecodeBatch(frame[1:], &b) != nil {
			return diag.Errorf("the stored state of the job's %s cannot be read: %s", saved.Name, saved.File)
		}
		return take(int(frame[0]), &b)
	}
	for _, frame := range saved.Frames {
		if err := read(frame, k.restore); err != nil {
			return err
		}
	}
	if n.saved = saved; saved.File != "" {
		if err := n.recoverFile(k, files, read); err != nil {
			return err
		}
	}
	// A base alone is the state as it was. Advancing it could drop changes that wait for the clock.
	if saved.End > saved.BaseEnd || !slices.Equal(saved.Watermarks, saved.BaseWatermarks) {
		err = k.advance(saved.Watermarks)
	}
	if n.baseBytes = k.bytes(); n.file != nil {
		n.room = max(n.roomBeside(n.baseBytes), 0)
	}
	return err
}

func (n *journal) recoverFile(k *keeper, files *store.Store, read func([]byte, func(int, *column.Batch) error) error) (err error) {
	if n.file, err = files.File(n.saved.File); err != nil {
		return err
	}
	readAll := func(from, to int64, take func(int, *column.Batch) error) error {
		for frame, err := range n.file.Frames(from, to) {
			if err == nil {
				err = read(frame, take)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	if err := readAll(0, n.saved.BaseEnd, k.restore); err != nil {
		return err
	}
	if err := readAll(n.saved.BaseEnd, n.saved.End, k.replay); err != nil {
		return err
	}
	return n.file.Rewind()
}
