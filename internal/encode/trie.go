package encode

import (
	"slices"
	"strings"
)

// A trie finds the keys that a text starts with. Its nodes are numbered level by
// level from the root, which is 0, so that a node's children lie side by side.
type trie struct {
	// labels has the byte that leads to each node.
	labels []byte
	// Node n's children are the nodes from children[n] up to children[n+1].
	children []int32
	// values has the value of the key that ends at each node, or absent.
	values []int32
	// dense has the child for each byte, for the first nodes. They have the most children, and the most visits.
	dense [][256]int32
}

// maxDenseNodes covers the root and its children.
const maxDenseNodes = 257

// absent stands for no node and no value.
const absent = -1

type trieKey struct {
	text  string
	value int32
}

// newTrie sorts keys. Of two that are equal, the later one counts. An empty key is never found.
func newTrie(keys []trieKey) *trie {
	slices.SortStableFunc(keys, func(a, b trieKey) int { return strings.Compare(a.text, b.text) })
	type subtree struct{ first, end, depth int32 }
	t, nodes := &trie{labels: []byte{0}}, []subtree{{0, int32(len(keys)), 0}}
	for n := 0; n < len(nodes); n++ {
		i, end, depth := nodes[n].first, nodes[n].end, nodes[n].depth
		value := int32(absent)
		for ; i < end && len(keys[i].text) == int(depth); i++ {
			value = keys[i].value
		}
		t.values, t.children = append(t.values, value), append(t.children, int32(len(nodes)))
		for i < end {
			first, label := i, keys[i].text[depth]
			for i < end && keys[i].text[depth] == label {
				i++
			}
			t.labels, nodes = append(t.labels, label), append(nodes, subtree{first, i, depth + 1})
		}
	}
	t.children = append(t.children, int32(len(nodes)))
	dense := make([][256]int32, min(len(nodes), maxDenseNodes))
	for node := range dense {
		for label := range dense[node] {
			dense[node][label] = t.child(int32(node), byte(label))
		}
	}
	t.dense = dense
	return t
}

func (t *trie) child(node int32, label byte) int32 {
	if int(node) < len(t.dense) {
		return t.dense[node][label]
	}
	for child := t.children[node]; child < t.children[node+1]; child++ {
		if t.labels[child] == label {
			return child
		}
	}
	return absent
}

// longest returns the longest key that text starts with. With none, length is 0.
func (t *trie) longest(text string) (value int32, length int) {
	var node int32
	for i := range len(text) {
		if node = t.child(node, text[i]); node == absent {
			break
		} else if t.values[node] != absent {
			value, length = t.values[node], i+1
		}
	}
	return value, length
}
