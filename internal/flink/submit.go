package flink

import (
	"context"
	"slices"
	"strings"

	"stsql/internal/diag"
	"stsql/internal/flink/gateway"
)

// Submit starts the script's jobs through a gateway, and tells started of each. It first has Flink plan them all,
// so that a mistake in one starts none.
func (s *Script) Submit(ctx context.Context, address string, warn func(string), started func(name, id string)) error {
	if err := s.run(ctx, address, warn, nil); err != nil {
		return err
	}
	return s.run(ctx, address, func(string) {}, started)
}

// run only plans the jobs if started is nil.
func (s *Script) run(ctx context.Context, address string, warn func(string), started func(name, id string)) error {
	session, err := gateway.Open(ctx, address)
	if err != nil {
		return err
	}
	defer session.Close()
	if err := s.checkEarlier(ctx, session, warn); err != nil {
		return err
	}
	for i, statement := range s.Statements {
		sql := statement.SQL
		if statement.Job != "" && started == nil {
			sql = "EXPLAIN " + sql
		}
		rows, err := session.Execute(ctx, sql)
		switch {
		case err != nil && ctx.Err() == nil:
			return s.explain(err, s.Statements[i:])
		case err != nil:
			return err
		case statement.Job != "" && started != nil && len(rows) > 0:
			started(statement.Job, strings.Join(rows[0], " "))
		}
	}
	return nil
}

// recoveryPath is the option of Flink that names the savepoint from which a job goes on.
const recoveryPath = "execution.state-recovery.path"

// checkEarlier looks for jobs of the same names, after which these would write each row again.
func (s *Script) checkEarlier(ctx context.Context, session *gateway.Session, warn func(string)) error {
	jobs, err := session.Jobs(ctx)
	resumes := slices.ContainsFunc(s.Statements, func(each Statement) bool { return strings.HasPrefix(each.SQL, "SET '"+recoveryPath+"'") })
	var again []string
	for _, job := range jobs {
		switch {
		case !slices.ContainsFunc(s.Statements, func(each Statement) bool { return each.Job != "" && each.Job == job.Name }):
		case !job.HasEnded():
			return diag.Errorf("the cluster is running a job named %s already, as %s", job.Name, job.ID).Hintf("stop that with stsql flink cancel, or rename this one")
		case !resumes && !slices.Contains(again, job.Name):
			again = append(again, job.Name)
		}
	}
	for _, name := range again {
		warn("job " + name + " has run on this cluster before, and starts afresh, so it may write the same rows again; to go on from a savepoint, add --property " + recoveryPath + "=PATH")
	}
	return err
}

// explain says which job an error is about, given the statements from the one that has failed on.
func (s *Script) explain(err error, rest []Statement) error {
	e := diag.Masked(err)
	for _, secret := range s.Secrets {
		e.Message = strings.ReplaceAll(e.Message, secret, "***")
	}
	if i := slices.IndexFunc(rest, func(each Statement) bool { return each.Job != "" }); i >= 0 {
		e.Message = "job " + rest[i].Job + ": " + e.Message
	}
	if strings.Contains(e.Message, "Could not find any") || strings.Contains(e.Message, "No suitable driver") {
		e.Hint = "put the connector's jars in the lib folder of the gateway and of the cluster, and restart them"
	} else if e.Hint == "" {
		e.Hint = "stsql flink export prints the SQL that was sent"
	}
	return e
}
