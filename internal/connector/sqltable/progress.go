package sqltable

// progressName is the table, beside the target, in which writers keep their progress.
const progressName = "stsql_progress"
