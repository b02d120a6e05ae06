"""Rules, explanations, pruning, compaction and their commands."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.cli.group import commands
from tests.support.samples import blobs, circle

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.TargetWarning")


def mixed_rows(count, seed):
    """Synthetic rows in everyday units, with a text column."""
    X, y = blobs(count, features=2, spread=0.45, seed=seed)
    skies = np.array(["sun", "cloud", "rain", "snow"])[y + np.arange(count) % 2]
    rows = zip(
        (X[:, 0] * 8 - 5).round(1), (X[:, 1] * 20 + 980).round(), skies.tolist(), strict=True
    )
    named = [dict(zip(("celsius", "hPa", "sky"), row, strict=True)) for row in rows]
    return named, np.array(["walk", "bus", "stay in"])[y].tolist()


def cells_of(grid, row):
    for column in grid["columns"]:
        value = row[column["name"]]
        if "values" in column:
            slot = column["values"].index(value)
            yield from (grid["top"] // 2 * (i == slot) for i in range(column["cells"]))
        else:
            yield np.clip(round((value - column["origin"]) / column["step"]), 0, grid["top"])


def apply_boxes(printed, row):
    """The procedure of docs/rules.md, on the exact boxes."""
    (grid,), alpha = printed["grids"], printed["alpha"]
    point = np.array(list(cells_of(grid, row)))

    def cost(rule):
        low, high = np.transpose(rule["cells"])
        distance, size = np.maximum(np.maximum(low - point, point - high), 0).sum(), sum(high - low)
        room = len(point) * grid["top"] - size
        if printed["choice"] == "difference":
            value = distance + alpha * size
        else:
            value = (distance + alpha) / (room + alpha) if distance + alpha else 0
        by_priority = not alpha and (printed["choice"] == "difference" or not distance)
        return value, rule["priority" if by_priority else "category"]

    return min(printed["rules"], key=cost)["label"]


def holds(condition, row):
    value = row[condition["feature"]]
    if "values" in condition:
        return value in condition["values"]
    return condition.get("low", value) <= value <= condition.get("high", value)


WINNER_TAKE_ALL = {
    "fuzzy": lambda X, y: ps.FuzzyARTMAP().fit(X, y),
    "difference": lambda X, y: ps.FuzzyARTMAP(alpha=0.25, choice="difference", bits=8).fit(X, y),
    "micro": lambda X, y: ps.MicroARTMAP().fit(X, y),
    "boosted": lambda X, y: ps.BoostedARTMAP(0.1).fit(X, y),
    "probart": lambda X, y: ps.ProbART().fit(X, y),
}


@pytest.mark.parametrize("name", WINNER_TAKE_ALL)
def test_applying_the_printed_json_gives_the_models_answers(name, tmp_path):
    WINNER_TAKE_ALL[name](*mixed_rows(300, 0)).save(path := tmp_path / "m.art")
    printed = json.loads(CliRunner().invoke(commands, ["rules", str(path), "--json"]).stdout)
    rows = mixed_rows(150, 1)[0]
    assert printed["decision"] == "winner"
    assert [apply_boxes(printed, row) for row in rows] == ps.load(path).predict(rows).tolist()


def test_the_first_rule_whose_conditions_hold_is_the_answer():
    rows, labels = mixed_rows(300, 0)
    model = ps.MicroARTMAP().fit(rows, labels)
    rules, covered = model.rules().to_dict()["rules"], 0
    for row in rows:
        holding = [rule for rule in rules if all(holds(each, row) for each in rule["conditions"])]
        if holding:
            covered += 1
            assert holding[0]["label"] == model.predict_one(row)
    assert covered > 100


def test_rules_use_the_users_units_and_leave_out_what_excludes_nothing():
    X = [
        {"t": t, "fixed": 3, "any": t % 2, "gear": 10 * (t > 1800000004)}
        for t in range(1800000000, 1800000010)
    ]
    model = ps.FuzzyARTMAP(categorical=["gear"]).fit(X, ["early"] * 5 + ["late\x1b[2J"] * 5)
    assert [rule.sentence for rule in model.rules()] == [
        "IF t <= 1800000004 AND gear = 0 THEN early",
        "IF t >= 1800000005 AND gear = 10 THEN 'late\\x1b[2J'",
    ]


def test_rules_are_printed_for_values_near_the_largest_float():
    model = ps.FuzzyARTMAP().fit([[0], [1.6e308], [1.7e308]], ["low", "high", "high"])
    assert model.rules()[1].sentence == "IF x1 >= 1.6e+308 THEN high"


def test_a_voting_model_says_how_it_votes_and_explains_with_its_voters():
    X, y = circle(400)
    model = ps.StreamARTMAP().fit(X, y)
    assert "vote" in model.rules().how and "the nearest decide" in model.rules().how
    assert "majority" in ps.FuzzyARTMAP(voters=3).fit(X, y).rules().how
    shares = []
    for x in circle(40, seed=1)[0]:
        voters = model.explain_one(x)
        own = sum(rule.extra["vote"] for rule in voters if rule.label == model.predict_one(x))
        assert sum(rule.extra["vote"] for rule in voters) == pytest.approx(1, abs=0.04)
        shares.append(own)
    assert np.mean(np.array(shares) > 0.46) >= 0.9  # the profiles can overturn a close vote


@pytest.mark.parametrize("bits", [8, 16])
def test_a_long_tail_is_read_back_in_the_users_units(bits):
    random = np.random.default_rng(0)
    y = random.integers(3, size=1500)
    X = np.exp(4 * y + random.normal(size=1500))[:, None]
    model = ps.StreamARTMAP(bits=bits).fit(X, y)
    rules = model.rules()
    assert "profile" in rules.how
    cells, values = np.transpose(rules.facts["grids"][0]["columns"][0]["knots"])
    for label in (1, 2):
        busiest = max((rule for rule in rules if rule.label == label), key=lambda r: r.support)
        (condition,) = busiest.conditions
        assert np.log([condition.low, condition.high]) == pytest.approx([4 * label] * 2, abs=1.5)
        by_knots = np.interp(busiest.cells[0], cells, values)
        assert by_knots == pytest.approx([condition.low, condition.high], rel=0.02, abs=15)
    assert model.compact(3).score(X, y) > 0.93


def test_the_rule_that_fired_is_the_winning_category():
    X, y = circle(300)
    model = ps.MicroARTMAP().fit(X, y)
    by_category = {rule.category: rule.sentence for rule in model.rules()}
    for x in X[:30]:
        (fired,) = model.explain_one(x)
        assert fired.sentence == by_category[model.classify_one(x).category]


def test_pruning_trades_rules_for_accuracy_and_keeps_every_class():
    X, y = circle()
    model = ps.FuzzyARTMAP(epochs="stable").fit(X[:667], y[:667])
    before = model.to_bytes()
    counts = [model.prune(X[667:], y[667:], limit).n_categories_ for limit in (0, 0.4, 0.6, 1)]
    assert model.n_categories_ == counts[0] > counts[1] > counts[2] > counts[3] == 2
    assert model.prune(X[667:], y[667:], 0.4).score(*circle(seed=1)) > 0.88
    assert model.to_bytes() == before


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows, labels = mixed_rows(200, 0)
    lines = [",".join(map(str, [*row.values(), y])) for row, y in zip(rows, labels, strict=True)]
    Path("days.csv").write_text("\n".join(["celsius,hPa,sky,label", *lines, "1,990,sun,$\\bad{$"]))

    def run(line, status=0):
        result = CliRunner().invoke(commands, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


def test_the_compact_command_saves_rules_that_run_uses_frozen(cli):
    cli("train days.csv --model full.art")
    assert "points given up" in cli("compact full.art days.csv --max-rules 5 -o few.art")
    assert 3 <= cli("rules few.art").count(" THEN ") <= 4
    assert "ELSE" in cli("rules few.art").splitlines()[-1]
    assert "frozen" in cli("run days.csv --model few.art")
    assert "would be lost" in cli("compact full.art --max-rules 5 -o full.art", status=2)


def test_rows_with_no_label_do_not_count_as_mistakes_of_the_rules(cli):
    cli("train days.csv --model full.art")
    clean = cli("compact full.art days.csv --max-rules 5 -o few.art")
    Path("more.csv").write_text(Path("days.csv").read_text() + "\n3,990,sun,?" * 200)
    assert cli("compact full.art more.csv --max-rules 5 -o few.art") == clean


def test_clusters_are_compacted_on_rows_with_no_labels():
    X = blobs(200, features=2, spread=0.1)[0]
    model = ps.FuzzyART().fit(X)
    assert model.compact(model.n_categories_, X).accuracy_ == 1


@pytest.mark.parametrize("algorithm", ["stream", "micro", "cbe", "cluster"])
def test_the_plot_command_draws_each_kind_of_model(cli, algorithm):
    pytest.importorskip("matplotlib")
    cli(f"train days.csv --model m.art --label label --algorithm {algorithm}")
    cli("plot m.art days.csv --features celsius,sky -o all.svg")
    picture = Path("all.svg").read_text()
    assert ("celsius" in picture) == (algorithm != "cbe")
    assert ("Learning curve" in picture) == (algorithm != "cluster")
    assert "labelled rows" in cli("plot m.art --kind confusion -o no.png", status=2)


@pytest.mark.parametrize("arguments", ["", "days.csv --features celsius,sky"])
def test_the_plot_command_draws_compacted_rules(cli, arguments):
    pytest.importorskip("matplotlib")
    cli("train days.csv --model full.art")
    cli("compact full.art days.csv --max-rules 4 -o few.art")
    cli(f"plot few.art {arguments} -o few.svg")
    assert "4 rules" in Path("few.svg").read_text()


def test_an_explanation_says_when_its_rule_is_only_the_nearest():
    model = ps.MicroARTMAP().fit([[0, 0], [2, 2], [8, 8], [10, 10]], ["a", "a", "b", "b"])
    assert model.explain_one([1, None])[0].extra == {"holds": True}
    assert str(model.explain_one([3, 1])[0]).endswith("the sample lies outside it)")
