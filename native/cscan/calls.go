package cscan

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// anyPointer is the node of the call graph that stands for a call through a pointer. It leads to every function whose
// address is taken.
const anyPointer = "(a function pointer)"

// callGraph is keyed by name, since the parser resolves a call to a prototype rather than to the definition.
type callGraph struct {
	*findings
	defined []string
	calls   map[string][]call
}

type call struct {
	callee string
	at     place
}

func (f *findings) checkCalls(ast *cc.AST) {
	graph := callGraph{findings: f, calls: map[string][]call{}}
	inspect(ast.TranslationUnit, func(node cc.Node) bool {
		if name, body := definitionOf(node); body != nil {
			graph.defined = append(graph.defined, name)
			graph.calls[name] = nil
		}
		return true
	})
	graph.collect("", ast.TranslationUnit)
	finished := wordSet{}
	for _, name := range graph.defined {
		graph.findCycles([]string{name}, finished)
	}
}

// definitionOf returns the function that a node defines, if any. GNU C lets a block define one too.
func definitionOf(node cc.Node) (name string, body *cc.CompoundStatement) {
	switch node := node.(type) {
	case *cc.FunctionDefinition:
		return node.Declarator.Name(), node.CompoundStatement
	case *cc.BlockItem:
		if node.Case == cc.BlockItemFuncDef {
			return node.Declarator.Name(), node.CompoundStatement
		}
	}
	return "", nil
}

// collect records what the code beneath root, which is part of caller, does with functions.
func (g *callGraph) collect(caller string, root cc.Node) {
	inspect(root, func(node cc.Node) bool {
		if name, body := definitionOf(node); body != nil {
			g.collect(name, body)
			return false
		}
		switch node := node.(type) {
		case *cc.AttributeSpecifier: // as in malloc(fclose), which calls nothing
			return false
		case *cc.PrimaryExpression:
			if name := functionNamed(node, false); name != nil {
				g.use(anyPointer, name)
			}
		case *cc.PostfixExpression:
			if node.Case == cc.PostfixExpressionCall {
				g.collectCall(caller, node)
				return false
			}
		}
		return true
	})
}

func (g *callGraph) collectCall(caller string, node *cc.PostfixExpression) {
	callee := functionNamed(node.PostfixExpression, true)
	if callee != nil && callee.SrcStr() == typeGeneric {
		for list := node.ArgumentExpressionList; list != nil; list = list.ArgumentExpressionList {
			if choice := functionNamed(list.AssignmentExpression, false); choice == nil || g.isOwn(choice.SrcStr()) {
				g.collect(caller, list.AssignmentExpression)
			}
		}
		return
	}
	if callee == nil {
		g.calls[caller] = append(g.calls[caller], call{anyPointer, g.placeOfToken(node.Token)})
		g.collect(caller, node.PostfixExpression)
	} else {
		g.use(caller, callee)
	}
	for list := node.ArgumentExpressionList; list != nil; list = list.ArgumentExpressionList {
		body := functionNamed(list.AssignmentExpression, false)
		if body != nil && callee != nil && callee.SrcStr() == parallelFor {
			g.use(caller, body) // as good as a direct call
		} else {
			g.collect(caller, list.AssignmentExpression)
		}
	}
}

func (g *callGraph) isOwn(function string) bool {
	_, own := g.calls[function]
	return own
}

func (g *callGraph) use(user string, function *cc.Token) {
	name, at := function.SrcStr(), g.placeOfToken(*function)
	if g.isOwn(name) {
		g.calls[user] = append(g.calls[user], call{name, at})
	} else if !mayCall(name) {
		g.forbidCall(at, name)
	}
}

// functionNamed returns the name that an expression consists of, if that is a function's. A name that is called but
// never declared is one.
func functionNamed(expression cc.Node, called bool) *cc.Token {
	primary, ok := expression.(*cc.PrimaryExpression)
	switch {
	case ok && primary.Case == cc.PrimaryExpressionExpr:
		return functionNamed(primary.ExpressionList, called)
	case !ok || primary.Case != cc.PrimaryExpressionIdent:
		return nil
	}
	for scope := primary.LexicalScope(); scope != nil; scope = scope.Parent {
		for _, node := range scope.Nodes[primary.Token.SrcStr()] {
			switch node := node.(type) {
			case *cc.Parameter, *cc.Enumerator:
				return nil
			case *cc.Declarator:
				if node.Visible() > primary.Token.Seq() && scope.Parent != nil {
					continue // declared further down the block
				}
				if !node.IsParam() && declaresFunction(node) {
					return &primary.Token
				}
				return nil
			}
		}
	}
	if called {
		return &primary.Token
	}
	return nil
}

// declaresFunction reports whether a parameter list is the first thing applied to the declared name.
func declaresFunction(d *cc.Declarator) bool {
	if d.Type().Kind() == cc.Function {
		return true
	}
	function := false
	for direct := d.DirectDeclarator; direct != nil; {
		switch direct.Case {
		case cc.DirectDeclaratorIdent:
			return function
		case cc.DirectDeclaratorDecl:
			function = function && direct.Declarator.Pointer == nil
			direct = direct.Declarator.DirectDeclarator
		default:
			function = direct.Case == cc.DirectDeclaratorFuncParam || direct.Case == cc.DirectDeclaratorFuncIdent
			direct = direct.DirectDeclarator
		}
	}
	return false
}

// findCycles searches depth first from the end of path.
func (g *callGraph) findCycles(path []string, finished wordSet) {
	name := path[len(path)-1]
	if finished[name] {
		return
	}
	for _, c := range g.calls[name] {
		if start := slices.Index(path, c.callee); start >= 0 {
			g.add(Recursion, c.at, "recursion is not allowed: %s -> %s", strings.Join(path[start:], " -> "), c.callee)
		} else {
			g.findCycles(append(path, c.callee), finished)
		}
	}
	finished[name] = true
}
