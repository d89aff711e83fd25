package looppass

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// maxDepth is how deep an expression nests before it gets a variable. It keeps lines readable and C parsers shallow.
const maxDepth = 5

// Linearize turns nests and folds into loops, and expression graphs into trees. A node that is used twice, or that
// does not change in the loop where it is used, gets a variable in the outermost loop of its statement that can hold
// it. Folds with the same counters share one loop.
func Linearize(p *loops.Program) { p.Body = linearize(p.Builder, p.Body, false) }

func linearize(b *loops.Builder, body []loops.Stmt, interleaved bool) (result []loops.Stmt) {
	for _, s := range body {
		routine, _ := s.(loops.Routine)
		s = loops.MapBlocks(s, func(block []loops.Stmt) []loops.Stmt { return linearize(b, block, interleaved || routine.Interleaved) })
		l := newLinearizer(b, s)
		l.interleaved = interleaved
		result = append(result, l.statement(s)...)
	}
	return result
}

type linearizer struct {
	*loops.Builder
	scopes   []*scope
	uses     map[*loops.Expr]int
	scalings map[*loops.Expr]int // of a broadcast's uses, the products that can load it themselves
	heights  map[*loops.Expr]int // the longest chain of folds at and beneath each node
	fusable  map[fusionKey][]*loops.Expr
	counters map[*affine.Var]bool // of the nest and of its folds

	interleaved bool
}

// fusionKey is what folds that may share a loop have in common. At one height, none needs another's result.
type fusionKey struct {
	first  *affine.Var
	height int
}

// scope is the body of an open loop, or of the statement itself.
type scope struct {
	counter *affine.Var
	folds   bool // it is the innermost loop of a fold
	body    []loops.Stmt
	values  map[*loops.Expr]*loops.Expr
	atoms   map[*affine.Atom]bool
}

func newLinearizer(b *loops.Builder, s loops.Stmt) *linearizer {
	l := &linearizer{Builder: b, uses: map[*loops.Expr]int{}, scalings: map[*loops.Expr]int{}, heights: map[*loops.Expr]int{}, fusable: map[fusionKey][]*loops.Expr{}, counters: map[*affine.Var]bool{}}
	for _, root := range loops.Values(s) {
		l.uses[root]++
	}
	for _, e := range loops.Nodes(loops.Values(s)...) {
		for _, arg := range e.Args {
			l.uses[arg]++
			l.heights[e] = max(l.heights[e], l.heights[arg])
		}
		if _, broadcast := e.Scaling(); broadcast != nil {
			l.scalings[broadcast]++
		}
		if e.Kind == loops.Fold {
			l.heights[e]++
			l.fusable[l.fusionKeyOf(e)] = append(l.fusable[l.fusionKeyOf(e)], e)
		}
	}
	for _, counter := range slices.Concat(loops.Counters(s)...) {
		l.counters[counter] = true
	}
	l.open(nil)
	return l
}

func (l *linearizer) fusionKeyOf(fold *loops.Expr) fusionKey {
	return fusionKey{fold.Over[0], l.heights[fold]}
}

func (l *linearizer) statement(s loops.Stmt) []loops.Stmt {
	switch s := s.(type) {
	case loops.Nest:
		l.loop(s.Vars, func() { l.stores(s.Stores) })
	case loops.Let:
		if s.Value.Kind == loops.Fold {
			l.folds([]*loops.Expr{s.Value}, []*loops.Local{s.Local})
		} else {
			l.emit(loops.Let{Local: s.Local, Value: l.value(s.Value)})
		}
	case loops.Assign:
		l.emit(loops.Assign{Local: s.Local, Value: l.value(s.Value)})
	case loops.Symbol:
		l.emit(loops.Symbol{Var: s.Var, Value: l.value(s.Value)})
	default:
		for _, index := range loops.Indexes(s) {
			l.bind(index)
		}
		l.emit(s)
	}
	return l.scopes[0].body
}

// stores emits the stores of one point. If they go to several arrays, one may overwrite what another reads, so all
// values come first.
func (l *linearizer) stores(stores []loops.Store) {
	point := loops.Nest{Stores: stores}
	if l.interleave(loops.Values(point)); len(loops.StoredArrays(point)) > 1 {
		l.declare(loops.Values(point))
	}
	var scatters []*scatter
	for _, store := range stores {
		l.bind(store.Index)
		if store.Value = l.value(store.Value); store.Stride != 0 {
			store = l.scattered(&scatters, store)
		}
		l.emit(store)
	}
	for _, s := range scatters {
		l.emit(l.Loop(s.lane, s.stores...))
	}
}

// scatter is a loop over lanes that takes strided vectors of one type from a temporary to their places. A statement for
// each lane would run no faster, and would be most of the C.
type scatter struct {
	lane    *affine.Var
	vectors *loops.Array
	stores  []loops.Stmt
}

// scattered adds a strided store to the scatter for its type, and returns the store of its vector to the temporary.
func (l *linearizer) scattered(scatters *[]*scatter, store loops.Store) loops.Store {
	dtype, lanes := store.Array.DType, store.Value.Lanes
	i := slices.IndexFunc(*scatters, func(s *scatter) bool { return s.vectors.DType == dtype && s.lane.Extent() == lanes })
	if i < 0 {
		vectors := &loops.Array{Name: store.Array.Name + "_lanes", DType: dtype, Why: "its vectors are stored lane by lane"}
		i, *scatters = len(*scatters), append(*scatters, &scatter{lane: l.Space.Counter("lane", lanes), vectors: vectors})
	}
	s := (*scatters)[i]
	at, lane := l.Space.Const(s.vectors.Len), s.lane.Expr()
	s.vectors.Len += lanes
	s.stores = append(s.stores, loops.Store{Array: store.Array, Index: store.Index.Add(lane.Times(store.Stride)), Value: l.Load(s.vectors, at.Add(lane))})
	return loops.Store{Array: s.vectors, Index: at, Value: store.Value}
}

func (l *linearizer) open(counter *affine.Var) {
	l.scopes = append(l.scopes, &scope{counter: counter, values: map[*loops.Expr]*loops.Expr{}, atoms: map[*affine.Atom]bool{}})
}

func (l *linearizer) innermost() *scope { return l.scopes[len(l.scopes)-1] }

func (l *linearizer) emit(s loops.Stmt) { l.innermost().body = append(l.innermost().body, s) }

func (l *linearizer) loop(counters []*affine.Var, body func()) {
	for _, counter := range counters {
		l.open(counter)
	}
	body()
	for range counters {
		closed := l.innermost()
		l.scopes = l.scopes[:len(l.scopes)-1]
		l.emit(l.Loop(closed.counter, closed.body...))
	}
}

// home returns the outermost scope in which all of vars have values, or -1 if one of their loops is not open.
func (l *linearizer) home(vars affine.VarSet) int {
	home := 0
	for _, v := range vars {
		if l.counters[v] {
			depth := slices.IndexFunc(l.scopes, func(s *scope) bool { return s.counter == v })
			if depth < 0 {
				return -1
			}
			home = max(home, depth)
		}
	}
	return home
}

// bind computes the non-linear atoms of an index.
func (l *linearizer) bind(index *affine.Expr) {
	for _, t := range index.Terms {
		if home := l.scopes[l.home(t.Atom.Vars)]; t.Atom.Kind != affine.Variable && !home.atoms[t.Atom] {
			home.atoms[t.Atom] = true
			l.bind(t.Atom.Of)
			home.body = append(home.body, loops.Bind{Atom: t.Atom})
		}
	}
}

func (l *linearizer) value(e *loops.Expr) *loops.Expr {
	tree, _ := l.tree(e)
	return tree
}

// tree returns e as a tree that is valid in the innermost scope, and its depth.
func (l *linearizer) tree(e *loops.Expr) (*loops.Expr, int) {
	if e.Kind == loops.Const || e.Kind == loops.Read || e.Kind == loops.Broadcast && e.Args[0].Kind == loops.Const {
		return e, 0
	}
	depth := l.home(e.Vars)
	home := l.scopes[depth]
	if done := home.values[e]; done != nil {
		return done, 0
	}
	open := l.scopes
	hoisted := depth+1 < len(open)
	l.scopes = open[: depth+1 : depth+1]
	defer func() { l.scopes = open }()

	if e.Kind == loops.Fold {
		group := slices.DeleteFunc(slices.Clone(l.fusable[l.fusionKeyOf(e)]), func(fold *loops.Expr) bool {
			return !slices.Equal(fold.Over, e.Over) || l.home(fold.Vars) != depth || home.values[fold] != nil
		})
		accumulators := make([]*loops.Local, len(group))
		for i, fold := range group {
			accumulators[i] = localFor(fold)
		}
		l.folds(group, accumulators)
		return home.values[e], 0
	}

	if e.Index != nil {
		l.bind(e.Index)
	}
	args, height := make([]*loops.Expr, len(e.Args)), 0
	for i, arg := range e.Args {
		var below int
		args[i], below = l.tree(arg)
		height = max(height, below+1)
	}
	tree := l.Like(e, e.Form, args)
	// No store comes between the products of one trip of a fold, so each may load their common factor again.
	reloaded := home.folds && l.uses[e] == l.scalings[e]
	if !hoisted && (l.uses[e] == 1 && height < maxDepth || reloaded) || e.Kind == loops.Position || e.Kind == loops.Negative {
		return tree, height
	}
	local := localFor(e)
	l.emit(loops.Let{Local: local, Value: tree})
	home.values[e] = l.Read(local)
	return home.values[e], 0
}

func localFor(e *loops.Expr) *loops.Local {
	name := e.Name
	if name == "" && e.Array != nil {
		name = e.Array.Name
	}
	return &loops.Local{Name: name, DType: e.DType, Lanes: e.Lanes}
}

// loadLines loads a block of half cache lines in the order of their addresses, if it fits the registers. The first cache
// need not then keep a line from one half to the other, which it cannot do for many rows that are whole pages apart.
func (l *linearizer) loadLines(terms []*loops.Expr) {
	const halfLine, mostVectors = 8, 16
	halves := slices.DeleteFunc(loops.Find(loops.Assemble, terms...), func(e *loops.Expr) bool {
		return e.Args[0].Kind != loops.Load || e.Args[0].Lanes != halfLine || l.home(e.Vars) != len(l.scopes)-1
	})
	if len(halves) == mostVectors {
		slices.SortStableFunc(halves, func(a, b *loops.Expr) int { return a.Args[0].Index.Const - b.Args[0].Index.Const })
		l.declare(halves)
	}
}

// folds computes folds of equal counters, in one loop, into accumulators.
func (l *linearizer) folds(group []*loops.Expr, accumulators []*loops.Local) {
	steps := 0
	for i, fold := range group {
		l.emit(loops.Let{Local: accumulators[i], Value: l.value(fold.Start())})
		steps = max(steps, len(fold.Terms()))
	}
	l.loop(group[0].Over, func() {
		l.innermost().folds = true
		var terms []*loops.Expr
		for _, fold := range group {
			terms = append(terms, fold.Terms()...)
		}
		l.loadLines(terms)
		l.interleave(terms)
		// Interleaving the folds puts independent steps side by side, where the CPU can overlap them.
		for step := range steps {
			for i, fold := range group {
				if step < len(fold.Terms()) {
					l.emit(loops.Assign{Local: accumulators[i], Value: l.Combine(fold.Op, l.Read(accumulators[i]), l.value(fold.Terms()[step]))})
				}
			}
		}
	})
	for i, fold := range group {
		l.innermost().values[fold] = l.Read(accumulators[i])
	}
}
