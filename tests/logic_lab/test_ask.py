import random
from itertools import product

import pytest

from aiplab import InputError, KnowledgeBase
from aiplab.files import locate
from aiplab.logic.checker import ProofError, step_follows
from aiplab.prover import extraction, knowledge, naming
from aiplab.prover.extraction import answer_form
from aiplab.prover.facts import Backward, FactIndex
from aiplab.prover.saturation import RUNNING
from aiplab.prover.signature import ANSWER


def ask(text, query, **options):
    return KnowledgeBase.parse(text).ask(query, **options)


def values(result, name="x"):
    return sorted(answer[name] for answer in result.answers)


def test_only_the_black_cat():
    result = ask("Cat(Tom); Cat(Kit); Black(Kit)", "Cat(x) & Black(x)")
    assert (result.answers, result.complete) == ([{"x": "Kit"}], True)


@pytest.mark.parametrize(
    "text", ["exists x Stole(x); forall x (x = Ann | x = Bob)", "Stole(Ann) | Stole(Bob)"]
)
def test_disjunctive_answer(text):
    result = ask(text, "Stole(x)", proofs=True)
    assert result.answers == [{"x": "Ann or Bob"}]
    assert all(step_follows(step) for step in result.found[0].proof.steps)
    assert result.to_json()["disjunctive"][0]["alternatives"] == [{"x": "Ann"}, {"x": "Bob"}]


def test_a_definite_answer_replaces_a_disjunctive_one():
    assert values(ask("P(A) | P(B); Q -> P(A); Q", "P(x)")) == ["A"]


def test_skolem_terms_are_put_in_words():
    assert values(ask("thief: exists y Stole(y)", "Stole(x)")) == ["the y that thief says exists"]
    result = ask("mum: forall x exists y Mother(y, x)", "Mother(x, Ann)")
    assert values(result) == ["the y that mum says exists for Ann"]


def test_each_name_of_an_equal_thing():
    result = ask("Flies(Superman); Clark = Superman; Walks(Lois)", "Flies(x)")
    assert (values(result), result.complete) == (["Clark", "Superman"], True)
    hidden = ask("P(A) | P(B); P(A) -> A = C; P(B) -> B = C", "P(x)")
    assert "C" in values(hidden)


def test_a_term_that_equals_a_simpler_answer_is_left_out():
    text = "Add(O, x) = x; Add(S(x), y) = S(Add(x, y)); S(x) != O; S(x) = S(y) -> x = y"
    assert values(ask(text, "Add(x, S(O)) = S(S(O))", limit=4, timeout=60)) == ["S(O)"]


def test_no_answer_for_want_of_distinct_names_says_so():
    text = "Par(T, B); Par(T, L); Par(z, x) & Par(z, y) & x != y -> Sib(x, y)"
    assert "distinct" in ask(text, "Sib(B, x)").notes[0]
    assert ask(text + "; distinct(T, B, L)", "Sib(T, x)").notes == []


def test_universal_answer():
    assert values(ask("Likes(Ava, Tea); forall x Likes(Ava, x)", "Likes(Ava, x)")) == ["anything"]


@pytest.mark.parametrize("body", ["Anc(x, y) & Par(y, z)", "Anc(x, y) & Anc(y, z)"])
def test_left_recursion_ends_on_a_cycle(body):
    text = f"Par(A, B); Par(B, C); Par(C, A); {body} -> Anc(x, z); Par(x, y) -> Anc(x, y)"
    result = ask(text, "Anc(A, x)")
    assert (values(result), result.complete) == (["A", "B", "C"], True)


def test_recursion_over_terms_ends():
    text = "Add(Zero, y, y); Add(x, y, z) -> Add(S(x), y, S(z))"
    result = ask(text, "Add(x, y, S(S(Zero)))")
    assert (len(result.answers), result.complete) == (3, True)


def test_prolog_underscore_is_not_reported():
    kb = KnowledgeBase.parse("par(tom, bob). par(tom, liz).", language="prolog")
    assert kb.ask("par(Who, _)").answers == [{"Who": "tom"}]


def test_limit():
    endless = ask("N(Zero); N(x) -> N(S(x))", "N(x)", limit=5)
    assert (len(endless.answers), endless.complete) == (5, False)
    assert ask("P(A); P(B)", "P(x)", limit=2).complete
    assert not ask("P(A); P(B)", "P(x)", limit=1).complete
    with pytest.raises(InputError):
        ask("P(A)", "P(x)", limit=0)


def test_arithmetic():
    result = ask("Age(Ann, 30); Age(Bob, 12)", "exists y (Age(x, y) & y > 17)")
    assert values(result) == ["Ann"]


def test_exit_statuses(cli, tmp_path):
    assert cli("ask", "ava.fol", "Likes(Ava, x)", "--json").json["answers"] == [{"x": "Watermelon"}]
    assert cli("ask", "ava.fol", "Likes(Apple, x)").status == 1
    assert "yes" in cli("ask", "ava.fol", "Fruit(Apple)").out
    (tmp_path / "bad.fol").write_text("P(A); Q; ~Q")
    run = cli("ask", tmp_path / "bad.fol", "P(x)", "--json")
    assert (run.status, run.json["answers"]) == (4, [])
    assert "Answer(Watermelon)" in cli("ask", "ava.fol", "Likes(Ava, x)", "--proof").out


def test_blocks_world_plan_can_be_carried_out():
    answer = KnowledgeBase.load(locate("blocks.fol")).ask(limit=1, timeout=60).found[0]
    block, plan = answer.rows[0]
    actions = []
    while plan.name == "Then":
        plan, action = plan.args
        actions.insert(0, (action.name, *map(str, action.args)))
    held, on = "Red", {"Yellow": "Blue", "Blue": "table", "Green": "table"}
    for name, one, *below in actions:
        if name in ("PutDown", "PutInBox"):
            assert held == one
            held, on[one] = None, "table" if name == "PutDown" else "box"
        else:
            assert held is None and one not in on.values()
            assert on.pop(one) == (below[0] if below else "table")
            held = one
    assert (str(block), on["Blue"], len(actions)) == ("Blue", "box", 5)


def random_datalog(rng):
    """Its text, and its least model by naive iteration."""
    names = "ABCD"
    facts = {(rng.choice("PQ"), rng.choice(names), rng.choice(names)) for _ in range(6)}
    rules = []
    for _ in range(4):
        body = [(rng.choice("PQR"), *rng.choices("xyz", k=2)) for _ in range(rng.randint(1, 2))]
        bound = [name for atom in body for name in atom[1:]]
        rules.append((body, (rng.choice("QR"), *rng.choices(bound, k=2))))
    spell = "{}({}, {})".format
    lines = [spell(*fact) for fact in sorted(facts)]
    lines += [" & ".join(spell(*a) for a in body) + " -> " + spell(*head) for body, head in rules]
    size = 0
    while size < len(facts):
        size = len(facts)
        for (body, head), row in product(rules, product(names, repeat=3)):
            theta = dict(zip("xyz", row, strict=True))
            if all((p, theta[a], theta[b]) in facts for p, a, b in body):
                facts.add((head[0], theta[head[1]], theta[head[2]]))
    return "\n".join(lines), facts


@pytest.mark.parametrize("seed", range(25))
def test_answers_are_the_least_model(seed, monkeypatch):
    text, facts = random_datalog(random.Random(seed))
    kb = KnowledgeBase.parse(text)
    result = kb.ask("R(x, y)")
    assert result.complete
    assert {("R", a["x"], a["y"]) for a in result.answers} == {f for f in facts if f[0] == "R"}
    # The route for large KBs, and chaining, agree with it too.
    monkeypatch.setattr(knowledge, "LARGE", 0)
    for name in "AB":
        follows = ("Q", "A", name) in facts
        assert kb.prove(f"Q(A, {name})").verdict == ("proved" if follows else "independent")
        forward = kb.prove(f"Q(A, {name})", strategy="forward")
        assert forward.verdict == ("proved" if follows else "not-entailed")
        assert (forward.derivation is not None) == follows


@pytest.mark.parametrize("seed", range(60))
def test_the_facts_in_demand_are_enough(seed):
    text, facts = random_datalog(random.Random(seed))
    kb = KnowledgeBase.parse(text + "".join(f"\nP(M{i}, N{i})" for i in range(8)))
    for name in "AB":
        query = kb.read_goal(f"R({name}, x)")[0]
        forms, names = kb.clause_forms(query)
        search = Backward(forms, answer_form(query, names, ANSWER), FactIndex()).forward()
        while search and search.run(10**6) == RUNNING:
            pass
        if search:
            found = {
                str(search.signature.decode(c.literals)[0].atom.args[0]) for c in search.answers
            }
            assert {f[2] for f in facts if f[:2] == ("R", name)} == found & set("ABCD")


@pytest.mark.parametrize("seed", range(40))
def test_answers_beyond_horn_clauses(seed):
    """Against every world of the three names, in which some may be equal."""
    rng = random.Random(seed)
    atoms = [(p, n) for p in "PQ" for n in "ABCx"] + [("=", n) for n in ("AB", "BC", "xA")] * (
        seed % 2
    )
    clauses = [
        [(rng.random() < 0.65, *atom) for atom in rng.sample(atoms, rng.randint(1, 2))]
        for _ in range(4)
    ]
    texts = [
        " | ".join(
            "~" * (not s) + (f"({n[0]} = {n[1]})" if p == "=" else f"{p}({n})") for s, p, n in c
        )
        for c in clauses
    ]
    worlds = []
    for row, bits in product(product(range(3), repeat=3), product([False, True], repeat=6)):
        table = {"P": bits[:3], "Q": bits[3:]}
        scopes = [dict(zip("ABCx", [*row, x], strict=True)) for x in row]
        if all(
            any(s == (v[n[0]] == v[n[1]] if p == "=" else table[p][v[n]]) for s, p, n in clause)
            for clause in clauses
            for v in scopes
        ):
            worlds.append({name for name in "ABC" if table["P"][scopes[0][name]]})
    result = ask("\n".join([*texts, "Named(A, B, C)"]), "P(x)")
    assert (result.verdict == "inconsistent") == (not worlds)
    if worlds:
        found = [set(answer["x"].split(" or ")) for answer in result.answers]
        found = [{"A", "B", "C"} if "anything" in str(one) else one for one in found]
        assert all(one & world for one in found for world in worlds)
        if {"x": "anything"} not in result.answers:
            definite = {name for one in found if len(one) == 1 for name in one}
            assert (definite, result.complete) == (set.intersection(*worlds), True)


def test_left_recursion_ends_among_many_facts():
    facts = "".join(f"Par(P{i // 2}, P{i + 1})\n" for i in range(2100))
    kb = KnowledgeBase.parse(facts + "Par(x, y) -> Anc(x, y); Anc(x, y) & Par(y, z) -> Anc(x, z)")
    kb.tell("Par(z, x) & Par(z, y) & x != y -> Sib(x, y)")
    result = kb.ask("Anc(P500, x)")
    assert (len(result.answers), result.complete) == (6, True)
    assert kb.prove("Anc(P500, P7)").verdict == "independent"


def test_large_kb_follows_tell_and_retract():
    facts = "".join(f"Par(P{i}, P{i + 1})\n" for i in range(2500))
    kb = KnowledgeBase.parse(facts + "Par(x, y) & Par(y, z) -> Grand(x, z)")
    proof = kb.prove("Grand(P7, P9)")
    assert [line.id for line in proof.clauses] == ["C8", "C9", "C2501", "C2502"]
    before = kb.copy()
    kb.retract("Par(P8, P9)")
    kb.tell("Par(P8, New)")
    assert kb.prove("Grand(P7, P9)").verdict == "independent"
    assert kb.prove("~Grand(P7, New)").verdict == "disproved"
    assert values(kb.ask("Grand(P7, x)")) == ["New"]
    assert values(before.ask("Grand(P7, x)")) == ["P9"]
    kb.tell("~Par(P100, P101)")
    assert kb.prove("Grand(P1, P3)").verdict == "inconsistent"
    assert kb.ask("Grand(P1, x)").verdict == "inconsistent"
    assert len(kb.check().conflict) == 2


def test_every_answer_is_checked(monkeypatch):
    kb = KnowledgeBase.parse("\n".join(f"P(A{i})" for i in range(1200)))
    checked = []
    monkeypatch.setattr(extraction, "step_follows", lambda line: checked.append(line) or True)
    assert len(kb.ask("P(x)", limit=None).found) == len(checked) == 1200
    monkeypatch.setattr(extraction, "step_follows", lambda line: False)
    with pytest.raises(ProofError):
        kb.ask("P(x)")


def test_prolog_lists_and_conjunctions():
    kb = KnowledgeBase.parse("app([], L, L). app([H|T], L, [H|R]) :- app(T, L, R).", "", "prolog")
    result = kb.ask("app(X, [b], [a, b]), app(X, X, Y).")
    assert result.answers == [{"X": "[a]", "Y": "[a, a]"}] and result.complete


def rules_beyond_horn(rng):
    """Facts, and rules with several heads or none, equations and comparisons."""
    names = rng.choice(["ABCD", "1234"])
    lines = [f"{rng.choice('PQ')}({rng.choice(names)}, {rng.choice(names)})" for _ in range(6)]
    lines += [f"P({i}, {i + 1})" for i in range(10, 24)]
    for _ in range(3):
        body = [(rng.choice("PQR"), *rng.choices("xyz", k=2)) for _ in range(rng.randint(1, 2))]
        bound = [name for atom in body for name in atom[1:]] + [names[0]]
        conditions = ["{}({}, {})".format(*atom) for atom in body]
        if rng.random() < 0.5:
            relation = rng.choice(["!=", "=", "<" if names == "1234" else "!="])
            conditions.append(f" {relation} ".join(rng.choices(bound, k=2)))
        heads = ["{}({}, {})".format(rng.choice("QRS"), *rng.choices(bound, k=2)) for _ in "12"]
        lines.append(" & ".join(conditions) + " -> " + " | ".join(heads[: rng.randint(1, 2)]))
    lines += rng.choices([f"~S({names[0]}, x)", f"~R({names[1]}, {names[0]})", "true"], k=2)
    return "\n".join(lines), names


@pytest.mark.parametrize("seed", range(7, 17))
def test_the_route_for_large_kbs_agrees_beyond_horn(seed, monkeypatch):
    rng = random.Random(seed)
    text, names = rules_beyond_horn(rng)
    kb = KnowledgeBase.parse(text)
    goals = {name: f"R({names[0]}, {name})" for name in names}
    whole = {name: kb.prove(goal).verdict for name, goal in goals.items()}
    monkeypatch.setattr(knowledge, "LARGE", 0)
    for name, goal in goals.items():
        assert whole[name] in (kb.prove(goal).verdict, "unknown", "not-entailed")
        assert whole[name] != "proved" or kb.ask(goal).verdict != "none"
    result = kb.ask(f"R({names[0]}, x)")
    if result.complete and "unknown" not in whole.values() and result.conflict is None:
        found = {answer["x"] for answer in result.answers} & set(names)
        assert found == {name for name in names if whole[name] == "proved"}


def test_names_are_tried_one_at_a_time_when_all_at_once_is_too_hard(monkeypatch):
    attempt = naming.attempt

    def with_a_goal_only(forms, goal=None, work=naming.WORK):
        return attempt(forms, goal, work) if goal else None

    monkeypatch.setattr(naming, "attempt", with_a_goal_only)
    result = KnowledgeBase.parse("Flies(Superman); Clark = Superman; Cat(Tom)").ask("Flies(x)")
    assert sorted(one["x"] for one in result.answers) == ["Clark", "Superman"] and result.complete


@pytest.mark.parametrize("seed", range(4))
def test_a_complete_list_holds_each_row_of_names_that_can_be_proved(seed, monkeypatch):
    monkeypatch.setattr(extraction, "_NAMES_AFTER", 10**6)
    rng = random.Random(seed)
    complete = 0
    for _ in range(12):
        terms = [*"ABCDE", *rng.choice([[], ["f(A)", "f(B)"]])]
        forms = ["R({}, {})", "R({}, {})", "{} = {}", "{} = {} | R({}, {})", "{} != {}"]
        lines = [form.format(*rng.sample(terms, 4)) for form in rng.choices(forms, k=5)]
        lines.append(rng.choice(["R(x, y) & R(x, z) -> y = z", "exists x R(x, A)", "R(E, E)"]))
        kb = KnowledgeBase.parse("\n".join([*lines, "Named(A, B, C, D, E)"]))
        result = kb.ask("R(x, y)", timeout=2)
        if result.complete:
            complete += 1
            rows = set(product("ABCDE", repeat=2))
            proved = {row for row in rows if kb.prove("R({}, {})".format(*row)).verdict == "proved"}
            assert {(one["x"], one["y"]) for one in result.answers} & rows == proved, lines
    assert complete > 5


def test_equality_among_many_names_and_numbers():
    facts = "".join(f"Par(P{i // 2}, P{i + 1}); Age(P{i}, {i % 90})\n" for i in range(700))
    rules = "Par(z, x) & Par(z, y) & x != y -> Sib(x, y); Age(x, y) & y >= 18 -> Adult(x)"
    kb = KnowledgeBase.parse(f"{facts}{rules}; P21 != P22; Bob = P22")
    result = kb.ask("Sib(P21, x) & Adult(x)")
    assert (sorted(values(result)), result.complete) == (["Bob", "P22"], True)
    assert kb.prove("Sib(P21, P23)").verdict == "independent"
    assert kb.check().verdict == "consistent"
