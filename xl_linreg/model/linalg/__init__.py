"""The least-squares solvers. They are private to `model`, and `solve` chooses between them."""

from xl_linreg.model.arrays import Floats
from xl_linreg.model.design import Design
from xl_linreg.model.linalg.exact import solve_exactly
from xl_linreg.model.linalg.quick import solve_quickly
from xl_linreg.model.linalg.solution import Solution


def solve(design: Design, y: Floats, weights: Floats | None) -> Solution:
    """Minimise Σ wᵢ (yᵢ − xᵢᵀβ)², to 13 digits. Raises OutOfRange where a coefficient is beyond float64."""
    in_columns = sum(len(monomial) == 1 for monomial in design.monomials)  # all but an exposure
    design = Design(design.variables[:, :in_columns], design.monomials)
    solution, is_accurate = solve_quickly(design, y, weights)
    return solution if solution and is_accurate else solve_exactly(design, y, weights)
