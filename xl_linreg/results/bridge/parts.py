"""What each driver, and each product of drivers, adds to the linear predictor of a side's cases.

Everything is measured from a centre midway between the sides, so the split does not depend on where a column's zero
is. A driver's part is the change when it alone leaves the centre, and a product's is what remains when its drivers
leave together (the anchored ANOVA decomposition; Kuo, Sloan, Wasilkowski and Woźniakowski, 2010).
"""

from itertools import combinations

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.problem import Model
from xl_linreg.results.estimate import Estimate, predict

Group = tuple[str, ...]
"""One driver, or several whose parts cannot be told apart. Empty for the nuisance terms."""
Product = tuple[Group, ...]
"""One group, or several that are multiplied."""


def group_places(model: Model, differs: list[bool]) -> dict[Group, list[int]]:
    """Each group's variables. `differs` says which variables differ between the sides.

    How an exact combination's effect is shared among its columns depends only on which of them the fit dropped.
    """
    variables, monomials = model.encoding.variables, model.design.monomials
    owners: list[Group] = [() if each.is_nuisance else (each.driver,) for each, _ in variables]
    for dropped, members in model.fit.redundant.items():
        tied = {owners[at] for column in (dropped, *members) for at in monomials[column] if differs[at]} - {()}
        merged = tuple(dict.fromkeys(driver for owner in owners if owner in tied for driver in owner))
        owners = [merged if owner in tied else owner for owner in owners]
    places: dict[Group, list[int]] = {}
    for at, owner in enumerate(owners):
        places.setdefault(owner, []).append(at)
    return places


def products_of(model: Model, places: dict[Group, list[int]]) -> list[Product]:
    """Every set of two or more groups that a column multiplies."""
    owner = {at: group for group, own in places.items() for at in own}
    crossed = dict.fromkeys(frozenset(owner[at] for at in each) for each in model.design.monomials)
    ordered = [[group for group in places if group in groups] for groups in crossed]
    return list(dict.fromkeys(each for own in ordered for n in range(2, len(own) + 1) for each in combinations(own, n)))


class Parts:
    def __init__(self, model: Model, places: dict[Group, list[int]], centre: Floats) -> None:
        """`centre` is one row, or one for each pair of cases."""
        self.model, self.places, self.centre = model, places, centre
        self.in_products = {at for each in model.design.monomials if len(each) > 1 for at in each}

    def of(self, product: Product, start: Floats, end: Floats) -> Estimate:
        """For each case: its part at `end`, less its part at `start`."""
        own = self.places[product[0]]
        if len(product) == 1 and self.in_products.isdisjoint(own):
            moves = end[:, own] - start[:, own]
            return self._slopes(own, np.abs(moves).max(axis=0)).sum(moves.T)
        change = self._with(product, end) - self._with(product, start)
        for size in range(1, len(product)):  # inclusion and exclusion
            for groups in combinations(product, size):
                change += (self._with(groups, end) - self._with(groups, start)) * (-1.0) ** (len(product) - size)
        return change

    def _with(self, groups: Product, cases: Floats) -> Estimate:
        variables = np.broadcast_to(self.centre, (max(len(cases), len(self.centre)), cases.shape[1])).copy()
        own = [at for group in groups for at in self.places[group]]
        variables[:, own] = cases[:, own]
        return predict(self.model, variables)

    def _slopes(self, own: list[int], reach: Floats) -> Estimate:
        """Of variables that are in no product. One case is enough, which saves predicting all of them."""
        case = self.centre[:1]
        moved, diagonal = case.repeat(len(own), axis=0), (range(len(own)), own)
        moved[diagonal] += np.maximum(reach, np.abs(case[0, own])) + (reach == 0)
        return (predict(self.model, moved) - predict(self.model, case)) * (1 / (moved[diagonal] - case[0, own]))
