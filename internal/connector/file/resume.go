package file

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// resumption finds the files of saved tails again. What else has happened since they were saved is
// left to the survey that follows, as if the follower had merely not looked for a while.
type resumption struct {
	survey
	listed  map[string]entry // by path
	byInode map[uint64][]entry
	indexed map[string]bool // the folders whose files are all in byInode
	taken   map[string]bool // by path
}

func (f *follower) resume(data []byte) error {
	saved, err := decodeScan(data, f.scan.source.options.path, true)
	if err != nil {
		return err
	}
	entries, err := f.list()
	if err != nil {
		return err
	}
	r := resumption{
		survey: survey{follower: f, folders: map[string][]entry{}},
		listed: map[string]entry{}, byInode: map[uint64][]entry{}, indexed: map[string]bool{}, taken: map[string]bool{},
	}
	for _, e := range entries {
		r.listed[e.path] = e
		r.index(e)
	}
	f.lastID = saved.LastID
	byID := map[int64]*tail{}
	for _, file := range saved.Files {
		byID[file.ID] = f.restore(file)
	}
	if err := r.findAll(); err != nil {
		return err
	}
	for _, file := range saved.Files {
		// The digest of a lost file cannot vouch for a copy that is shorter than its head.
		if t, original := byID[file.ID], byID[file.Resembles]; original != nil {
			if t.resembles = original; original.content.head == nil && len(t.content.head) < original.content.HeadSize {
				original.content.head = t.content.head
			}
		}
	}
	if err := r.run(entries); err != nil {
		return err
	}
	for _, file := range saved.Files {
		if file.Phase == current {
			r.addMissed(byID[file.ID], file.Inode)
		}
	}
	return nil
}

// restore adds a tail that has no file yet.
func (f *follower) restore(file savedFile) *tail {
	name, at := string(file.Name), string(cmp.Or(file.At, file.Name))
	t := &tail{
		tracked: tracked{
			follower: f, entry: entry{name: name, path: resolve(f.scan.source.dir, at)}, at: at, inode: file.Inode,
			content: fingerprint{digest: file.digest}, changedAt: time.UnixMilli(file.ChangedAt),
		},
		id: file.ID, phase: file.Phase, unproven: file.Unproven, origin: string(cmp.Or(file.Origin, file.Name)), listedSize: file.Size,
		borrows: file.Borrows, until: file.Until, endSize: file.EndSize, gone: file.Gone, start: file.position, reached: file.position, done: file.Done,
	}
	if t.skipTo(file.Skip); file.AfterRows {
		t.skipTo(max(file.Skip, file.Offset))
	}
	if f.tails = append(f.tails, t); !t.done {
		f.fresh = append(f.fresh, t)
	}
	return t
}

// findAll lets inode numbers decide among the files that have a tail's content, and then names.
// Of the tails that have had one name, the latest is the likeliest to have it still.
func (r *resumption) findAll() error {
	for _, candidates := range []func(*tail) []entry{r.unmoved, r.moved, r.inPlace} {
		for _, t := range slices.Backward(r.tails) {
			if t.info != nil || t.phase == lost {
				continue
			}
			if err := r.find(t, candidates(t)); err != nil {
				return err
			}
		}
	}
	for _, t := range r.tails {
		if t.info != nil {
			continue
		}
		if !t.done && t.phase != ignored {
			r.lost = append(r.lost, t)
		}
		if t.phase != lost {
			t.end(lost)
		}
	}
	return nil
}

func (r *resumption) index(e entry) {
	if inode := e.inodeNumber(); inode != 0 {
		r.byInode[inode] = append(r.byInode[inode], e)
	}
}

func (r *resumption) unmoved(t *tail) []entry {
	if e, listed := r.listed[t.path]; listed && e.inodeNumber() == t.inode {
		return []entry{e}
	}
	return nil
}

func (r *resumption) moved(t *tail) []entry {
	if folder := filepath.Dir(t.path); !r.indexed[folder] {
		r.indexed[folder] = true
		for _, e := range r.neighbours(t) {
			if _, listed := r.listed[e.path]; !listed {
				r.index(e)
			}
		}
	}
	// A file without rows says little about itself, and its number may have gone to a stranger.
	return slices.DeleteFunc(slices.Clone(r.byInode[t.inode]), func(e entry) bool {
		_, listed := r.listed[e.path]
		return t.passed == 0 && t.content.Size < headAfterLine && !listed && e.path != t.path && !t.isNamesake(e)
	})
}

func (r *resumption) inPlace(t *tail) []entry {
	if e, listed := r.listed[t.path]; listed {
		return []entry{e}
	}
	if i, found := slices.BinarySearchFunc(r.neighbours(t), t.path, func(e entry, path string) int { return strings.Compare(e.path, path) }); found {
		return r.neighbours(t)[i : i+1]
	}
	return nil
}

// find gives t the first of the files that has its content.
func (r *resumption) find(t *tail, candidates []entry) error {
	for _, e := range candidates {
		if r.taken[e.path] && !t.borrows || e.isLive() || e.info.Size() < t.content.Size {
			continue
		}
		probe := tracked{follower: r.follower, entry: e}
		content, err := takeFingerprint(&probe, t.content.Size)
		probe.closeFile()
		if err = probe.explain(err); err != nil && !errors.Is(err, errChanged) {
			return err
		} else if err != nil || content.digest != t.content.digest {
			continue
		}
		if !t.borrows {
			r.taken[e.path] = true
		}
		if e.path != t.path {
			r.rotate(t)
		}
		t.path, t.at, t.info, t.inode, t.content, t.listedSize = e.path, e.name, e.info, e.inodeNumber(), content, e.info.Size()
		if t.rewatch(); !t.isOver() {
			_ = t.open() // as for a new tail
		}
		return nil
	}
	return nil
}

// addMissed adds the files that came after t's and were rotated out of the path in their turn. Only
// their times tell them from older ones, so it takes a file that has kept its inode number as
// the sign that the folder was not copied, which may have changed the times.
func (r *resumption) addMissed(t *tail, inode uint64) {
	old := cmp.Or(t.heir, t)
	if old.phase != rotated || len(r.byInode[inode]) == 0 {
		return
	}
	var missed []entry
	for _, e := range r.neighbours(old) {
		_, listed := r.listed[e.path]
		number := strings.TrimPrefix(filepath.Base(e.path), filepath.Base(t.origin))
		if !listed && t.isNamesake(e) && isRotationSuffix(number) && e.info.ModTime().After(old.info.ModTime()) && !r.hasTail(e) {
			missed = append(missed, e)
		}
	}
	slices.SortStableFunc(missed, func(a, b entry) int { return a.info.ModTime().Compare(b.info.ModTime()) })
	for _, e := range missed {
		if next, err := r.newTail(e); err == nil {
			next.phase, next.unproven, next.origin = rotated, false, t.origin
			r.add(next)
		}
	}
}

// isRotationSuffix tells the .1 of app.log.1 and the -20260101 of app.log-20260101.
func isRotationSuffix(s string) bool {
	return len(s) > 1 && strings.ContainsAny(s[:1], ".-_") && strings.Trim(s, ".-_0123456789") == ""
}
