package lineage

import "math/bits"

// A statement resolves to a graph whose leaves are table columns. Columns point
// at nodes rather than holding sets of sources, so a CTE used many times is
// worked out once, and a recursive one is simply a cycle.

// nodeID indexes graph.nodes. Zero is a constant, which comes from nothing.
type nodeID int32

type node struct {
	column    string // Of a leaf.
	table     int32  // Of a leaf, counted from 1.
	firstLink int32
	walk      uint32 // The last walk that came here,
	roles     uint8  // and the roles it came with, as bits.
	mentioned bool
}

type link struct {
	input nodeID
	next  int32
	role  Role
}

type visit struct {
	node nodeID
	role Role
}

type graph struct {
	nodes  []node
	links  []link
	walks  uint32
	stack  []visit
	leaves []nodeID
}

func (g *graph) reset() {
	g.nodes = append(g.nodes[:0], node{})
	g.links = append(g.links[:0], link{})
	g.walks = 0
}

func (g *graph) newNode() nodeID {
	g.nodes = append(g.nodes, node{})
	return nodeID(len(g.nodes) - 1)
}

func (g *graph) connect(to, input nodeID, role Role) {
	if input != 0 {
		n := &g.nodes[to]
		g.links = append(g.links, link{input: input, next: n.firstLink, role: role})
		n.firstLink = int32(len(g.links) - 1)
	}
}

// derive gives a node computed from the inputs.
func (g *graph) derive(role Role, inputs ...nodeID) nodeID {
	id := g.newNode()
	for _, input := range inputs {
		g.connect(id, input, role)
	}
	return id
}

// leavesOf finds the table columns behind a node, in the order they were linked,
// and counts the steps that took. A path has the greatest role along it.
func (g *graph) leavesOf(start nodeID) (leaves []nodeID, steps int) {
	g.walks++
	g.leaves, g.stack = g.leaves[:0], append(g.stack[:0], visit{node: start})
	for ; len(g.stack) > 0; steps++ {
		v := g.stack[len(g.stack)-1]
		g.stack = g.stack[:len(g.stack)-1]
		n := &g.nodes[v.node]
		if n.walk != g.walks {
			if n.walk, n.roles = g.walks, 0; n.table != 0 {
				g.leaves = append(g.leaves, v.node)
			}
		}
		if n.roles&(1<<v.role) != 0 {
			continue
		}
		n.roles |= 1 << v.role
		for i := n.firstLink; i != 0; i = g.links[i].next {
			g.stack = append(g.stack, visit{node: g.links[i].input, role: max(v.role, g.links[i].role)})
		}
	}
	return g.leaves, steps
}

// reportedRoles keeps every indirect role, and only the strongest direct one.
func reportedRoles(roles uint8) uint8 {
	const directRoles = 1<<(Aggregation+1) - 1
	if direct := roles & directRoles; direct != 0 {
		return roles&^directRoles | 1<<(bits.Len8(direct)-1)
	}
	return roles
}
