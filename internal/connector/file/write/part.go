package write

import (
	"context"

	"stsql/internal/store"
)

// part is the drafts as they were at a checkpoint. The writer may be adding to the unfinished ones.
type part struct {
	stage       *stage
	ledger      *ledger
	destination destination
	entries
	unsynced unsynced
}

func (p *part) Store(txn *store.Txn) error {
	if err := p.ledger.checkOwner(); err != nil {
		return err
	}
	for _, d := range p.Drafts {
		if err := p.unsynced.sync(p.stage, d); err != nil {
			return p.stage.explain(err)
		}
	}
	for _, d := range p.finished() {
		// After the commit, one that is gone would pass for published.
		if err := p.stage.check(d); err != nil {
			return p.stage.explain(err)
		}
	}
	if err := p.destination.plan(&p.entries); err != nil {
		return p.stage.explain(err)
	}
	if err := p.stage.FS.SyncDir(p.stage.folder); err != nil {
		return p.stage.explain(err)
	}
	p.ledger.put(txn, p.entries)
	return nil
}

func (p *part) Publish(context.Context) error {
	if err := p.ledger.checkOwner(); err != nil {
		return err
	}
	return p.stage.explain(p.destination.publish())
}

type emptyPart struct{}

func (emptyPart) Store(*store.Txn) error        { return nil }
func (emptyPart) Publish(context.Context) error { return nil }
