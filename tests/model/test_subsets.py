"""Subset searches against brute force by numpy's lstsq."""

import tracemalloc
from itertools import combinations

import numpy as np
import pytest

from xl_linreg.model.subsets import branch_and_bound
from xl_linreg.model.subsets.branch_and_bound import best_subsets, forward_selection
from xl_linreg.model.work import Budget, TooMuchWork

pytestmark = pytest.mark.filterwarnings("error")

KINDS = ["noise", "equal", "correlated", "constant x", "copies", "sums", "exact", "constant y", "few rows"]
WIDTHS = [[1], [1, 1], [1] * 8, [2, 1, 6, 1, 3, 1, 5]]


def make_data(kind, columns, seed=0, rows=40):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(columns // 2 + 2 if kind == "few rows" else rows, columns))
    y = rng.normal(size=len(x))
    if kind == "equal":
        y += x.sum(axis=1)
    elif kind == "correlated":
        x = x.cumsum(axis=1) + 30 * rng.normal(size=(rows, 1))
        y += x @ rng.normal(size=columns)
    elif kind == "constant x":
        x[:, ::3] = 0
    elif kind == "copies":
        x[:, columns - columns // 2 :] = -3 * x[:, : columns // 2]
    elif kind == "sums":
        x[:, -1] = x[:, :2].sum(axis=1)
        x[:, columns // 2] = x[:, :3].sum(axis=1)
        y += x[:, 0]
    elif kind == "exact":
        y = x[:, -1] + 2 * x[:, columns // 2]
    elif kind == "constant y":
        y[:] = 0
    data = np.column_stack([x, y])
    return data - data.mean(axis=0)


def rss(data, widths, subset):
    owners = np.repeat(np.arange(len(widths)), widths)
    x, y = data[:, [column for column, owner in enumerate(owners) if owner in subset]], data[:, -1]
    return ((y - x @ np.linalg.lstsq(x, y, rcond=1e-10)[0]) ** 2).sum()


def assert_one_of_each_size(found, count):
    assert [len(subset) for subset in found] == list(range(1, count + 1))
    assert all(subset == tuple(sorted(set(subset) & set(range(count)))) for subset in found)


def assert_best(data, widths, found, sizes):
    assert_one_of_each_size(found, len(widths))
    for size in sizes:
        least = min(rss(data, widths, subset) for subset in combinations(range(len(widths)), size))
        assert rss(data, widths, found[size - 1]) <= least + 1e-10 * (data[:, -1] ** 2).sum()


@pytest.mark.parametrize("widths", WIDTHS, ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_every_size_matches_brute_force(kind, widths):
    data = make_data(kind, sum(widths))
    assert_best(data, widths, best_subsets(data.T @ data, widths), range(1, len(widths) + 1))


@pytest.mark.parametrize("widths", [[1] * 14, [3] * 12, [1, 2, 1, 5, 1, 1, 3, 1, 1, 2, 6, 1]], ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_pruning_and_small_batches_lose_nothing(kind, widths, monkeypatch):
    monkeypatch.setattr(branch_and_bound, "_BATCH_ENTRIES", 5000)
    for seed in range(3):
        data = make_data(kind, sum(widths), seed)
        pruned = best_subsets(data.T @ data, widths)
        with monkeypatch.context() as unpruned:
            unpruned.setattr(branch_and_bound, "_BATCH_ENTRIES", 10**9)
            unpruned.setattr(
                branch_and_bound._BranchAndBound, "_unpruned", lambda _, nodes, __: np.arange(len(nodes.rss))
            )
            complete = best_subsets(data.T @ data, widths)
        expected = [rss(data, widths, subset) for subset in complete]
        assert [rss(data, widths, subset) for subset in pruned] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("kind", KINDS[:3])
def test_the_bound_never_rules_out_the_true_best(kind):
    # A whole search usually meets the best subset before pruning matters, which can hide an unsafe bound.
    widths = [3, 2, 4, 3]
    for seed in range(10):
        data = make_data(kind, sum(widths), seed, rows=16)
        search = branch_and_bound._BranchAndBound(
            *branch_and_bound._standardize(data.T @ data, widths), Budget(branch_and_bound.WORK_BUDGET)
        )
        for size in (1, 2, 3):
            least = min(rss(data, widths, subset) for subset in combinations(range(4), size))
            search.best_rss[:] = 0
            search.best_rss[size] = least / (data[:, -1] ** 2).sum() + 1e-8
            assert len(search._unpruned(search.root, 4)) == 1


@pytest.mark.parametrize("kind", KINDS[:-1])
def test_thirty_predictors_finish_and_match_brute_force_at_both_ends(kind):
    data, widths = make_data(kind, 30, rows=60), [1] * 30
    assert_best(data, widths, best_subsets(data.T @ data, widths), [1, 2, 29])


@pytest.mark.parametrize("effect", [0, 1])
def test_an_orthogonal_design_where_every_subset_ties_finishes(effect):
    gram = np.eye(31)
    gram[-1, :] = gram[:, -1] = effect
    gram[-1, -1] = 31
    assert_one_of_each_size(best_subsets(gram, [1] * 30), 30)


def test_thirty_predictors_on_five_rows():
    data, widths = make_data("noise", 30, rows=5), [1] * 30
    found = best_subsets(data.T @ data, widths)
    assert_best(data, widths, found, [1, 2])
    assert max(rss(data, widths, subset) for subset in found[3:]) < 1e-10


@pytest.mark.parametrize("widths", [*WIDTHS, [1] * 20, [1, 2, 3] * 5], ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_forward_selection_takes_the_best_step(kind, widths):
    data = make_data(kind, sum(widths))
    found = forward_selection(data.T @ data, widths)
    assert_one_of_each_size(found, len(widths))
    for before, after in zip([(), *found], found):
        assert set(before) < set(after)
        least = min(rss(data, widths, (*before, index)) for index in range(len(widths)))
        assert rss(data, widths, after) <= least + 1e-10 * (data[:, -1] ** 2).sum()


def test_search_is_exact_up_to_thirty_predictors_and_forward_beyond():
    data = make_data("noise", 31, rows=100)
    data[:, -1] = data[:, 0] - data[:, 1]
    data[:, 2] = data[:, -1] + 0.3 * data[:, 2]
    gram = data.T @ data
    assert best_subsets(gram, [1] * 29 + [2])[:2] == [(2,), (0, 1)]
    assert best_subsets(gram, [1] * 31) == forward_selection(gram, [1] * 31)
    assert 2 in forward_selection(gram, [1] * 31)[1]


@pytest.mark.parametrize("search", [best_subsets, forward_selection])
def test_units_do_not_matter_and_the_input_is_untouched(search):
    data, widths = make_data("correlated", 12), [1, 3, 1, 1, 2, 1, 1, 2]
    scaled = data * np.logspace(-140, 140, 13)
    gram = scaled.T @ scaled
    gram.flags.writeable = False
    assert search(gram, widths) == search(data.T @ data, widths)


@pytest.mark.parametrize("search", [best_subsets, forward_selection])
def test_the_earlier_of_two_copies_is_preferred(search):
    data = make_data("copies", 12)
    assert search(data.T @ data, [1] * 12)[5] == (0, 1, 2, 3, 4, 5)


@pytest.mark.parametrize("search", [best_subsets, forward_selection])
def test_nothing_to_choose_between(search):
    assert search(np.ones((1, 1)), []) == []
    assert search(np.diag([0.0, 0, 0, 1]), [2, 1]) == [(0,), (0, 1)]


def test_a_hopeless_search_gives_up_in_little_memory(monkeypatch):
    monkeypatch.setattr(branch_and_bound, "WORK_BUDGET", branch_and_bound.WORK_BUDGET // 20)
    data = make_data("noise", 30, rows=18)
    tracemalloc.start()
    try:
        with pytest.raises(TooMuchWork):
            best_subsets(data.T @ data, [1] * 30)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_too_many_columns_are_refused_before_any_work():
    with pytest.raises(TooMuchWork):
        best_subsets(np.broadcast_to(1.0, (2001, 2001)), [1000, 1000])
