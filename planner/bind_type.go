package planner

import (
	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/parser/ast"
)

// Type resolves a type as written.
func Type(name ast.TypeName) (column.Type, error) {
	var fields []column.Field
	for _, member := range name.Members {
		t, err := Type(member.Type)
		if err != nil {
			return t, err
		} else if column.FindField(fields, member.Name.Text) >= 0 {
			return t, diag.At(member.Name.Pos, "there are two fields named %s", member.Name.Text)
		}
		fields = append(fields, column.Field{Name: member.Name.Text, Type: t})
	}
	switch name.Name {
	case "ARRAY":
		return column.Array(fields[0].Type), nil
	case "ROW":
		return column.Row(fields...), nil
	}
	t, err := column.ParseType(name.Name, name.Args)
	return t, diag.Locate(err, name.Pos)
}
