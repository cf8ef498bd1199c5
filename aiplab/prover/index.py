"""A discrimination tree: a trie of terms read left to right, with all variables alike.

It finds every term that may unify with a query, generalise it or be an instance of it. The
caller still has to try each one.
"""

from typing import Final, final

from mypy_extensions import i64

from aiplab.prover.clauses import ACTIVE, Clause
from aiplab.prover.terms import Bank, Term

UNIFIABLE: Final = 0
GENERALISATIONS: Final = 1
INSTANCES: Final = 2
# Past this many children, a node finds them through a dict.
_FEW: Final = 5


@final
class Entry:
    """`term` is, or occurs in, literal `index` of a clause.

    In an equation, `side` is the side that holds it and `other` the other one, and `oriented`
    says that `side` is the greater in every instance.
    """

    def __init__(self, clause: Clause, index: i64, term: Term) -> None:
        self.clause = clause
        self.index = index
        self.term = term
        self.side = term
        self.other = term
        self.oriented = True


@final
class _Node:
    def __init__(self, head: i64, arity: i64) -> None:
        self.head = head
        self.arity = arity
        self.variable: _Node | None = None
        # A bit for each child's head, so that most look-ups fail without touching a child.
        self.heads: i64 = 0
        self.children: list[_Node] | None = None
        self.table: dict[int, _Node] | None = None
        self.entries: list[Entry] | None = None

    def find(self, head: i64) -> "_Node | None":
        if head < 0 or (self.heads >> ((head >> 1) & 31)) & 1 == 0:
            return None
        table = self.table
        if table is not None:
            return table.get(head)
        children = self.children
        if children is not None:
            for child in children:
                if child.head == head:
                    return child
        return None

    def descend(self, term: Term) -> "_Node":
        if term.head < 0:
            node = self.variable
            if node is None:
                node = self.variable = _Node(-1, 0)
            return node
        node = self.find(term.head)
        if node is not None:
            return node
        node = _Node(term.head, term.arity)
        one: i64 = 1
        self.heads |= one << ((term.head >> 1) & 31)
        children, table = self.children, self.table
        if children is None:
            self.children = [node]
            return node
        children.append(node)
        if table is not None:
            table[term.head] = node
        elif len(children) > _FEW:
            self.table = {child.head: child for child in children}
        return node


@final
class Index:
    """Only the first `length` symbols of a term count. Entries go when their clause does."""

    def __init__(self, bank: Bank, length: i64) -> None:
        self.bank = bank
        self.length = length
        self.roots: list[_Node | None] = []
        # Entries whose term is a bare variable.
        self.anything = _Node(-1, 0)
        self.count: i64 = 0
        self.pending: list[Term] = [bank.variable(0)] * 64
        self.found: list[Entry] = []
        self.hits: i64 = 0
        self.mode: i64 = UNIFIABLE

    def push_arguments(self, term: Term, top: i64) -> i64:
        """The subterms still to read are a stack, with the next on top."""
        pending = self.pending
        while top + term.arity > len(pending):
            pending.append(term)
        i = term.arity
        while i > 0:
            i -= 1
            pending[top] = term.args[i]
            top += 1
        return top

    def add(self, entry: Entry) -> None:
        term = entry.term
        node = self.anything
        if term.head >= 0:
            while term.head >= len(self.roots):
                self.roots.append(None)
            node = self.roots[term.head] or _Node(term.head, term.arity)
            self.roots[term.head] = node
            top, left = self.push_arguments(term, 0), self.length
            while top > 0 and left > 0:
                part = self.pending[top - 1]
                node = node.descend(part)
                top = self.push_arguments(part, top - 1)
                left -= 1
                self.bank.work += 4
        entries = node.entries
        if entries is None:
            node.entries = [entry]
        else:
            entries.append(entry)
        self.count += 1
        self.bank.work += 8

    def search(self, mode: i64, head: i64, query: Term) -> i64:
        """Look up `head` with the query's arguments. The result is that many of `found`."""
        self.hits = 0
        self.mode = mode
        if mode != INSTANCES or head < 0:
            self.collect(self.anything)
        if head < 0:
            if mode != GENERALISATIONS:
                for root in self.roots:
                    if root is not None:
                        self.skip(root, 0, root.arity)
        elif head < len(self.roots):
            root = self.roots[head]
            if root is not None:
                self.walk(root, self.push_arguments(query, 0))
        return self.hits

    def walk(self, node: _Node, top: i64) -> None:
        self.bank.work += 1
        if node.entries is not None:
            self.collect(node)
            return
        term = self.pending[top - 1]
        if term.head < 0 and self.mode != GENERALISATIONS:
            self.skip(node, top - 1, 1)
        else:
            variable = node.variable
            if variable is not None and self.mode != INSTANCES:
                self.walk(variable, top - 1)
            child = node.find(term.head)
            if child is not None:
                self.walk(child, self.push_arguments(term, top - 1))
        self.pending[top - 1] = term

    def skip(self, node: _Node, top: i64, terms: i64) -> None:
        """Pass over that many stored terms, whatever they are."""
        if terms == 0 or node.entries is not None:
            self.walk(node, top)
            return
        self.bank.work += 1
        variable, children = node.variable, node.children
        if variable is not None:
            self.skip(variable, top, terms - 1)
        if children is not None:
            for child in children:
                self.skip(child, top, terms - 1 + child.arity)

    def collect(self, node: _Node) -> None:
        entries = node.entries
        if entries is None:
            return
        found = self.found
        start = self.hits
        for entry in entries:
            if entry.clause.state == ACTIVE:
                if self.hits == len(found):
                    found.append(entry)
                else:
                    found[self.hits] = entry
                self.hits += 1
        self.bank.work += len(entries)
        if self.hits - start < len(entries):
            node.entries = found[start : self.hits]
