package parser

import (
	"fmt"
	"reflect"
	"strings"

	"stsql/internal/diag"
	"stsql/parser/ast"
)

// printer shows every field of a tree that is not zero, with short forms for the commonest nodes.
type printer struct{ positions bool }

func (p printer) print(value any) string {
	text := p.shape(value)
	if node, ok := value.(ast.Node); ok && p.positions {
		text += fmt.Sprintf("@%d", node.Position().Offset)
	}
	return text
}

func (p printer) shape(value any) string {
	switch node := value.(type) {
	case *ast.Literal:
		return [...]string{ast.Null: "NULL", ast.Bool: node.Text, ast.Number: node.Text, ast.String: QuoteString(node.Text)}[node.Kind]
	case *ast.Interval:
		return "<" + node.Value.String() + ">"
	case *ast.Column:
		if node.Relation != "" {
			return QuoteName(node.Relation) + "." + QuoteName(node.Name)
		}
		return QuoteName(node.Name)
	case *ast.Unary:
		return fmt.Sprintf("(%s %s)", node.Op, p.print(node.Operand))
	case *ast.Binary:
		return fmt.Sprintf("(%s %s %s)", p.print(node.Left), node.Op, p.print(node.Right))
	case ast.Name:
		return QuoteName(node.Text)
	case diag.Pos:
		return fmt.Sprint(node.Offset)
	case string:
		return fmt.Sprintf("%q", node)
	}
	var parts []string
	switch v := reflect.Indirect(reflect.ValueOf(value)); v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, p.print(v.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case reflect.Struct:
		for field, content := range v.Fields() {
			if !content.IsZero() && field.Name != "Pos" && (p.positions || field.Name != "ValuePos" && field.Name != "Text") {
				parts = append(parts, field.Name+":"+p.print(content.Interface()))
			}
		}
		if reflect.TypeOf(value).Kind() == reflect.Pointer {
			return v.Type().Name() + "{" + strings.Join(parts, " ") + "}"
		}
		return "{" + strings.Join(parts, " ") + "}"
	default:
		return fmt.Sprint(v.Interface())
	}
}
