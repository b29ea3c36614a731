package server

import (
	"io"
	"log/slog"
	"time"

	"stsql/internal/background"
	"stsql/internal/diag"
	"stsql/internal/diagnose"
	"stsql/internal/engine"
)

// NewLog returns a logger that writes a JSON object to a line, with any password masked.
func NewLog(to io.Writer) *slog.Logger {
	return slog.New(slog.NewJSONHandler(to, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		switch value := a.Value.Any().(type) {
		case string:
			if value == "" {
				return slog.Attr{}
			}
			return slog.String(a.Key, diag.Mask(value))
		case error:
			return slog.String(a.Key, diag.Mask(value.Error()))
		}
		return a
	}}))
}

// LogError logs an error with its place and its remedy, but none of the SQL.
func LogError(log *slog.Logger, message string, err error) {
	e, place := diag.From(err), ""
	if e.Pos.Source != nil {
		place = e.Pos.String()
	}
	log.Error(message, "error", e.Message, "at", place, "hint", e.Hint)
}

// jobLog is what has been logged of a job.
type jobLog struct {
	state background.State
	// leftOut counts late and bad rows, as of warned.
	leftOut int64
	warned  time.Time
}

// logJobs logs each change of a job's state and, at most once a minute, that it has left more rows out.
func (s *Server) logJobs() {
	session, logged := s.first.Attach(engine.Client{}), map[string]jobLog{}
	for ticks := time.Tick(time.Second); ; {
		present := map[string]jobLog{}
		for _, job := range session.Jobs() {
			present[job.Name] = s.logJob(job, logged[job.Name])
			delete(logged, job.Name)
		}
		for name := range logged {
			s.config.Log.Info("job dropped", "job", name)
		}
		logged = present
		select {
		case <-ticks:
		case <-s.ctx.Done():
			return
		}
	}
}

func (s *Server) logJob(job engine.JobStatus, known jobLog) jobLog {
	log := s.config.Log.With("job", job.Name)
	switch message := "job " + string(job.State); {
	case job.State == known.state:
	case job.State == background.Failed:
		LogError(log, message, job.Cause)
	case job.Cause != nil:
		log.Warn(message, "error", diag.From(job.Cause).Message)
	default:
		log.Info(message)
	}
	if known.state = job.State; time.Since(known.warned) < time.Minute {
		return known
	}
	figures := job.Snapshot()
	if leftOut := figures.Totals().Late + figures.Bad.Rows; leftOut != known.leftOut {
		for _, warning := range diagnose.Warnings(figures) {
			log.Warn("job has left rows out", "message", warning)
		}
		known.leftOut, known.warned = leftOut, time.Now()
	}
	return known
}
