package write

import "path/filepath"

// renamer is the destination that is a folder.
type renamer struct {
	stage  *stage
	ledger *ledger
}

func (r *renamer) recover() error    { return r.publish() }
func (*renamer) plan(*entries) error { return nil }
func (*renamer) close()              {}

// publish syncs after each file, so that not even a power cut shows one without those before it.
func (r *renamer) publish() error {
	fsys := r.stage.FS
	for _, d := range r.ledger.finished() {
		folder := filepath.Join(r.stage.folder, d.Folder)
		waiting, err := r.stage.has(d)
		if waiting {
			if err = r.stage.convert(d); err == nil {
				err = fsys.MkdirAll(folder, folderMode)
			}
			if err == nil {
				err = fsys.Rename(r.stage.path(d), filepath.Join(folder, d.Name))
			}
		}
		if err == nil {
			err = unlessMissing(fsys.SyncDir(folder))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
