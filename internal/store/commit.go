package store

// commit stores changes whose files are synced, and makes them visible. The caller has the turn.
func (s *Store) commit(changes []change, kept []keptFile) error {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	if err := s.settle(); err != nil {
		return diskError(err)
	}
	if err := s.checkKept(kept); err != nil {
		return err
	}
	if changes = s.contents.spellOut(changes); len(changes) == 0 {
		return nil
	}
	if last := s.lastFile.Load(); last != s.contents.lastFile {
		changes = append(changes, change{kind: lastNumber, number: last})
	}
	if s.Durable() {
		if err := s.manifest.append(changes); err != nil {
			return diskError(err)
		}
	}
	for _, f := range s.apply(changes) {
		s.forget(f)
	}
	// The commit stands whatever becomes of the tidying, which the next one takes up again.
	if s.Durable() && s.manifest.length > 4*s.contents.bytes+slackBytes {
		_ = s.rewriteManifest()
	}
	_ = s.settle()
	return nil
}

// checkKept makes sure that the files are still there, and that the names of the new ones will last.
func (s *Store) checkKept(kept []keptFile) error {
	folderSynced := false
	for _, k := range kept {
		if _, known := s.contents.lengths[k.file.name]; known {
			continue
		}
		if s.Durable() && !folderSynced {
			if err := s.syncFolder(); err != nil {
				return diskError(err)
			}
			folderSynced = true
		}
		if err := k.file.checkEntry(); err != nil {
			return err
		}
	}
	return nil
}

// apply makes changes visible, and returns the files that they have removed.
func (s *Store) apply(changes []change) (removed []*File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.contents.apply(changes)
	for _, c := range changes {
		if c.kind != removeFile {
			continue
		}
		if _, keptAgain := s.contents.lengths[c.name]; !keptAgain && s.files[c.name] != nil {
			removed = append(removed, s.files[c.name])
		}
	}
	return removed
}
