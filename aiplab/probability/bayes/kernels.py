"""The loops of an exact query, on a network laid out in flat arrays.

The family of variable v, its parents and then itself, is `members[starts[v] : starts[v + 1]]`.
Table v is its conditional probability table. `observed[v]` is a state, or −1.
"""

import math

import numpy as np

from aiplab.jit import kernel
from aiplab.probability.distributions import Flags, Floats, Ints


@kernel
def relevant(starts: Ints, members: Ints, positive: Flags, observed: Ints, targets: Ints) -> Flags:
    """The tables that a query needs.

    Only ancestors of the targets and of the evidence count. Of those, a part that the evidence
    cuts off from the targets is a constant factor, which matters only if it may be zero.
    """
    count = len(observed)
    used, stack, top = np.zeros(count, np.bool_), np.empty(len(members) + 2 * count, np.int64), 0
    for v in range(count + len(targets)):
        if v >= count or observed[v] >= 0:
            stack[top] = v if v < count else targets[v - count]
            top += 1
    while top:
        top -= 1
        v = stack[top]
        if not used[v]:
            used[v] = True
            for at in range(starts[v], starts[v + 1] - 1):
                stack[top] = members[at]
                top += 1
    if not len(targets):
        return used
    leader = np.empty(count, np.int64)  # union-find: tables that share an unobserved variable
    for v in range(count):
        leader[v] = v
    for v in range(count):
        for at in range(starts[v], starts[v + 1] - 1 if used[v] else 0):
            if observed[members[at]] < 0:
                leader[find(leader, members[at])] = find(leader, v)
    needed = np.zeros(count, np.bool_)
    for v in targets:
        needed[find(leader, v)] = True
    for v in range(count):
        if used[v] and not positive[v]:
            needed[find(leader, v)] = True
    for v in range(count):
        used[v] = used[v] and needed[find(leader, v)]
    return used


@kernel(inline="always")
def find(leader: Ints, v: int) -> int:
    while leader[v] != v:
        leader[v] = leader[leader[v]]
        v = leader[v]
    return v


@kernel
def reserve(pool: Ints, size: int) -> Ints:
    """`pool`, with room for `size` entries."""
    if size <= len(pool):
        return pool
    larger = np.empty(2 * size, np.int64)
    for at in range(len(pool)):
        larger[at] = pool[at]
    return larger


@kernel
def greedy_order(
    sizes: Ints, starts: Ints, members: Ints, used: Flags, observed: Ints, targets: Ints,
    weights: Ints, limit: float,
) -> tuple[Ints, Ints, Ints, float]:  # fmt: skip
    """Always eliminate the variable that makes the smallest table or, given `weights`, the one
    that joins the least weight of pairs of its neighbours.

    Returns the order; the variables of the factor made at step s, as `scopes[ends[s]:ends[s + 1]]`;
    and the total size of the products, which is infinite if one is over `limit`.
    """
    count = len(sizes)
    # The neighbours of v are pool[home[v] : home[v] + degree[v]], with space for room[v].
    home, degree = np.zeros(count, np.int64), np.zeros(count, np.int64)
    room, marks = np.zeros(count, np.int64), np.zeros(count, np.int64)
    pool, free, stamp = np.empty(16 * count, np.int64), 0, 0
    order, ends = np.empty(count, np.int64), np.zeros(count + 1, np.int64)
    scopes, clique = np.empty(4 * count, np.int64), np.empty(count, np.int64)
    scores, stale, steps = np.empty(count), np.zeros(count, np.bool_), 0
    for v in range(count):
        stale[v] = used[v] and observed[v] < 0
    for v in targets:
        stale[v] = False
    for v in range(count):
        if stale[v]:
            order[steps] = v
            steps += 1
    cost = 0.0
    # The first `count` rounds join each family, and the others the neighbours of the one chosen.
    for step in range(-count, steps):
        chosen, width = -1, 0
        if step < 0:
            v = step + count
            for at in range(starts[v], starts[v + 1] if used[v] else 0):
                if observed[members[at]] < 0:
                    clique[width] = members[at]
                    width += 1
        else:
            best = step
            for place in range(step, steps):
                v = order[place]
                if stale[v]:
                    stale[v], size, fill, total = False, float(sizes[v]), 0.0, 0
                    for at in range(home[v], home[v] + min(degree[v], 64)):
                        size *= sizes[pool[at]]
                    if len(weights) and size <= limit:
                        stamp += 1
                        for at in range(home[v], home[v] + degree[v]):
                            marks[pool[at]] = stamp
                            total += weights[pool[at]]
                        for at in range(home[v], home[v] + degree[v]):
                            u = pool[at]
                            apart = total - weights[u]
                            for far in range(home[u], home[u] + degree[u]):
                                apart -= weights[pool[far]] if marks[pool[far]] == stamp else 0
                            fill += weights[u] * apart
                    scores[v] = fill + size / limit if size <= limit else math.inf
                if scores[v] < scores[order[best]]:
                    best = place
            chosen = order[best]
            if scores[chosen] == math.inf:
                return order[:0], ends[:1], scopes, math.inf
            order[best], order[step] = order[step], chosen
            width, size = degree[chosen], float(sizes[chosen])
            ends[step + 1] = ends[step] + width
            if ends[step + 1] > len(scopes):
                scopes = reserve(scopes, ends[step + 1])
            for k in range(width):
                scopes[ends[step] + k] = clique[k] = pool[home[chosen] + k]
                size *= sizes[clique[k]]
            cost += size
        for k in range(width):
            u, kept = clique[k], 0
            stamp += 1
            old = home[u]
            if degree[u] + width > room[u]:
                home[u], room[u] = free, 2 * (degree[u] + width)
                free += room[u]
                if free > len(pool):
                    pool = reserve(pool, free)
            for at in range(old, old + degree[u]):
                if pool[at] != chosen:
                    marks[pool[at]] = stamp
                    pool[home[u] + kept] = pool[at]
                    kept += 1
            before = kept
            for other in range(width):
                if other != k and marks[clique[other]] != stamp:
                    pool[home[u] + kept] = clique[other]
                    kept += 1
            degree[u], stale[u] = kept, True
            if len(weights) and kept > before:
                for at in range(home[u], home[u] + before):
                    stale[pool[at]] = True
    return order[:steps], ends[: steps + 1], scopes, cost


@kernel
def sum_product(
    sizes: Ints, starts: Ints, members: Ints, offsets: Ints, values: Floats, smallest: Floats,
    used: Flags, observed: Ints, targets: Ints, order: Ints, ends: Ints, scopes: Ints,
) -> tuple[Floats, float]:  # fmt: skip
    """Variable elimination with no Python between the steps, for queries that come in numbers.

    Returns the posterior and the logarithm of the constant that was divided out. That is −∞ for
    impossible evidence, and NaN if a product might have underflowed.
    Factor f is table f or, from `count` on, the result of step f − count.
    """
    count, steps = len(sizes), len(order)
    turn = np.full(count, steps, np.int64)  # the step that eliminates a variable
    bases, least = np.zeros(steps + 2, np.int64), np.empty(steps + 1)
    scopes, largest, widest = reserve(scopes, ends[steps] + len(targets)), 1, 1
    for k in range(len(targets)):  # a last step, which sums out nothing, joins what is left
        scopes[ends[steps] + k] = targets[k]
    for step in range(steps + 1):
        size, states = 1, 1
        if step < steps:
            turn[order[step]], states = step, sizes[order[step]]
        for at in range(ends[step], ends[step + 1] if step < steps else ends[step] + len(targets)):
            size *= sizes[scopes[at]]
            widest = max(widest, sizes[scopes[at]])
        bases[step + 1], largest = bases[step] + size, max(largest, size * states)
    # Each step's factors, as a linked list.
    head, following = np.full(steps + 1, -1, np.int64), np.empty(count + steps, np.int64)
    for f in range(count + steps):
        step = steps
        if f >= count:
            for at in range(ends[f - count], ends[f - count + 1]):
                step = min(step, turn[scopes[at]])
        elif used[f]:
            for at in range(starts[f], starts[f + 1]):
                step = min(step, turn[members[at]])
        else:
            continue
        following[f], head[step] = head[step], f

    made, product, strides = np.empty(bases[-1]), np.empty(largest), np.zeros(count, np.int64)
    inner = np.empty(min(largest, 64 * widest), np.int64)
    outer = np.empty(largest // 64 + 1, np.int64)
    log_scale = 0.0
    for step in range(steps + 1):
        lo, hi = ends[step], ends[step + 1] if step < steps else ends[step] + len(targets)
        size, states = bases[step + 1] - bases[step], sizes[order[step]] if step < steps else 1
        split, span = hi, 1  # the last axes are walked in one run of `span` entries
        while split > lo and span < 64:
            split -= 1
            span *= sizes[scopes[split]]
        for at in range(size * states):
            product[at] = 1.0
        f, bound = head[step], 1.0
        while f >= 0:
            stride = 1
            if f < count:
                source, base, bound = values, offsets[f], bound * smallest[f]
                for at in range(starts[f + 1] - 1, starts[f] - 1, -1):
                    strides[members[at]] = stride
                    base += stride * max(observed[members[at]], 0)
                    stride *= sizes[members[at]]
            else:
                source, base, bound = made, bases[f - count], bound * least[f - count]
                for at in range(ends[f - count + 1] - 1, ends[f - count] - 1, -1):
                    strides[scopes[at]] = stride
                    stride *= sizes[scopes[at]]
            spread(inner, scopes, split, hi, sizes, strides)
            spread(outer, scopes, lo, split, sizes, strides)
            for state in range(states):
                for run in range(size // span):
                    origin, to = base + outer[run], state * size + run * span
                    for k in range(span):  # unsigned indices need no test for being negative
                        product[np.uint64(to + k)] *= source[np.uint64(origin + inner[k])]
                if step < steps:
                    base += strides[order[step]]
            for at in range(lo, hi):
                strides[scopes[at]] = 0
            f = following[f]
        if bound < 1e-280:
            return made[:0], math.nan
        for state in range(1, states):
            for k in range(size):
                product[k] += product[np.uint64(state * size + k)]
        total, low = 0.0, math.inf
        for k in range(size):
            total += product[k]
            low = min(low, product[k] if product[k] > 0 else math.inf)
        if total == 0:
            return made[:0], -math.inf
        for k in range(size):
            made[np.uint64(bases[step] + k)] = product[k] / total
        least[step] = low / total
        log_scale += math.log(total)
    return made[bases[steps] :], log_scale


@kernel(inline="always")
def spread(out: Ints, scopes: Ints, lo: int, hi: int, sizes: Ints, strides: Ints) -> None:
    """A factor's offset for each combination of states of `scopes[lo:hi]`, the last fastest."""
    out[0], done = 0, 1
    for at in range(hi - 1, lo - 1, -1):
        stride = strides[scopes[at]]
        for k in range(done * (sizes[scopes[at]] - 1)):
            out[np.uint64(done + k)] = out[k] + stride
        done *= sizes[scopes[at]]
