package engine

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"stsql/catalog"
	"stsql/exec"
	"stsql/internal/diag"
	"stsql/planner"
)

// placeOf says where a stream's rows are, so that two names for one topic or path are seen to be the same.
// It is empty if they are nowhere else.
func (d *database) placeOf(stream *catalog.Stream) string {
	options, _ := d.connectorOptions(stream) // with a variable missing, the stream cannot be used either
	switch path := options["path"]; options["connector"] {
	case "kafka":
		return "kafka://" + options["brokers"] + "/" + options["topic"]
	case "file":
		if !filepath.IsAbs(path) {
			path = filepath.Join(stream.Dir, path)
		}
		return "file:" + filepath.Clean(path)
	}
	return ""
}

func (s *Session) placeOfName(name string) string {
	if stream := rowsOf(s.catalog.Lookup(name)); stream != nil {
		return cmp.Or(s.placeOf(stream), strings.ToLower(name))
	}
	return name
}

// byPlaces describes a job by the places that it reads and writes. Its plan may be nil.
func (s *Session) byPlaces(name, target string, plan *planner.Plan) *job {
	j := &job{name: name, target: strings.ToLower(s.placeOfName(strings.ToLower(target)))}
	if plan != nil {
		_, scans := exec.ScanKeys(plan)
		for _, scan := range scans {
			j.reads = append(j.reads, strings.ToLower(s.placeOfName(scan.Object)))
		}
	}
	return j
}

func (s *Session) refuseCycle(object catalog.Object, plan *planner.Plan) error {
	name, target := object.ObjectName(), object.ObjectName()
	if insert, ok := object.(*catalog.Job); ok {
		target = insert.Target
	}
	added, others := s.byPlaces(name, target, plan), jobs{}
	for key, j := range s.jobs {
		if !strings.EqualFold(key, name) {
			others[key] = s.byPlaces(j.name, j.target, j.Plan)
		}
	}
	readsTarget := func(j *job) bool { return slices.Contains(j.reads, added.target) }
	cycle := []string{name}
	for _, feeder := range others.upstreamOf(added.reads) {
		if readsTarget(feeder) || slices.ContainsFunc(others.upstreamOf(feeder.reads), readsTarget) {
			cycle = append(cycle, feeder.name)
		}
	}
	if len(cycle) == 1 && !readsTarget(added) {
		return nil
	}
	return diag.Errorf("%s would be fed by its own rows, in a cycle of jobs: %s", target, strings.Join(cycle, ", ")).Hintf("write to another stream or table")
}
