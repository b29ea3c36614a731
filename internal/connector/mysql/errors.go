package mysql

import (
	"errors"

	driver "github.com/go-sql-driver/mysql"

	"stsql/internal/connector/external"
	"stsql/internal/connector/sqltable"
	"stsql/internal/diag"
)

const noSuchTable = 1146

// remedies are for lasting errors that do not come from the server.
var remedies = map[error]string{
	errNoKey:                    sqltable.CheckKey,
	errNoTransactions:           "convert it with ALTER TABLE … ENGINE = InnoDB",
	driver.ErrNoTLS:             "turn it on there, or leave tls out of the option url",
	driver.ErrPktTooLarge:       "raise the server's max_allowed_packet",
	driver.ErrUnknownPlugin:     "use an account that logs in with a password",
	driver.ErrCleartextPassword: "use an account that logs in with a password",
	driver.ErrOldPassword:       "set the account's password again",
}

func (dialect) IsMissing(err error) bool {
	refusal, ok := errors.AsType[*driver.MySQLError](err)
	return ok && refusal.Number == noSuchTable
}

func (dialect) Refusal(err error) *diag.Error {
	for known, remedy := range remedies {
		if errors.Is(err, known) {
			return diag.Errorf("%v", known).Hintf("%s", remedy)
		}
	}
	refusal, ok := errors.AsType[*driver.MySQLError](err)
	if !ok {
		return nil
	}
	explained := diag.Errorf("%s", refusal.Message)
	switch class := string(refusal.SQLState[:2]); refusal.Number {
	case 1021, 1040, 1041, 1114, 1180, 1203, 1205, 1226, 1290, 1317, 1836, 1927, 4031:
		// A lack of room or of connections, a lock, a server that only reads, or a connection that was killed.
		explained.Passing = true
	case 1044, 1142, 1143:
		explained.Hint = sqltable.CheckRights
	case 1045, 1130, 1698:
		explained.Hint = external.CheckLogin
	case 1049:
		explained.Hint = "check the name of the database at the end of the option url"
	case noSuchTable:
		explained.Hint = sqltable.CheckTable
	case 1153:
		explained.Hint = remedies[driver.ErrPktTooLarge]
	case 1242: // see Upsert
		explained.Message = "a row has the same value in a unique index as a row of another key"
		explained.Hint = "if keys differ only in case, accents or spaces, give their columns a binary collation such as utf8mb4_bin; else change the index or the row that is in the way"
	default:
		if explained.Passing = class == "08" || class == "40"; !explained.Passing {
			explained.Hint = external.CheckValue
		}
	}
	return explained
}
