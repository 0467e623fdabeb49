"""Each method's coefficients from a plain design matrix, found with none of the package's code."""

import numpy as np
import statsmodels.api as sm
from scipy import optimize, special

L1_SHARES = {"ridge": 0.0, "lasso": 1.0, "elastic net": 0.5}
QUANTILES = {"median": 0.5, "quantile(80%)": 0.8}


def reference_coefficients(method, design, y, weights, *, intercept, penalty, positive):
    """`positive` lists the columns that may not be negative."""
    if method in L1_SHARES:
        return _coordinate_descent(design, y, weights, L1_SHARES[method], penalty, intercept, positive)
    if method in QUANTILES:
        return _linear_programme(design, y, weights, QUANTILES[method])
    if method == "logistic":
        return _newton(design, y, weights)
    if method == "poisson":
        return sm.GLM(y, design, sm.families.Poisson(), var_weights=weights).fit(tol=1e-13).params
    design, y = design * np.sqrt(weights)[:, None], y * np.sqrt(weights)
    if method == "huber":
        return _reweighted(design, y)
    lowest = [0 if column in positive else -np.inf for column in range(design.shape[1])]
    return optimize.lsq_linear(design, y, (lowest, np.inf), "bvls").x


def _newton(design, y, weights):
    coefficients = np.zeros(design.shape[1])
    for _ in range(12):
        chances = special.expit(design @ coefficients)
        information = design.T * (weights * chances * (1 - chances)) @ design
        coefficients += np.linalg.solve(information, design.T @ (weights * (y - chances)))
    return coefficients


def _reweighted(design, y):
    roots = np.ones(len(y))
    for _ in range(70):
        coefficients = np.linalg.lstsq(design * roots[:, None], y * roots)[0]
        sizes = np.abs(y - design @ coefficients)
        roots = np.sqrt(np.minimum(1, 1.345 * np.median(sizes) / 0.6745 / sizes))
    return coefficients


def _linear_programme(design, y, weights, quantile):
    """The dual problem, whose multipliers are the coefficients."""
    bounds = np.column_stack([weights * (quantile - 1), weights * quantile])
    return -optimize.linprog(-y, A_eq=design.T, b_eq=np.zeros(design.shape[1]), bounds=bounds).eqlin.marginals


def _coordinate_descent(design, y, weights, l1_share, penalty, intercept, positive):
    shares, x = weights / weights.sum(), design[:, int(intercept) :]
    means, level = shares @ x, shares @ y
    spreads = np.sqrt(shares @ (x - means) ** 2)
    z = (x - means * intercept) / spreads
    gram, moments, b = z.T * shares @ z, z.T @ (shares * (y - level * intercept)), np.zeros(x.shape[1])
    for _ in range(20_000):
        before = b.copy()
        for at in range(len(b)):
            pull = moments[at] - gram[at] @ b + gram[at, at] * b[at]
            pull = max(pull, 0) if at + intercept in positive else pull
            b[at] = np.sign(pull) * max(abs(pull) - penalty * l1_share, 0) / (gram[at, at] + penalty * (1 - l1_share))
        if np.abs(b - before).max() < 1e-11:
            break
    return np.append([level - means @ (b / spreads)] * intercept, b / spreads)


def random_intercepts(design, y, groups, weights=None):
    """REML with whole matrices and dummy columns: each group's effect, and its error from Henderson's equations.

    Prasad and Rao's term for the error in the variance ratio is added, with Fisher's information from whole matrices.
    """
    dummies, weights = np.eye(groups.max() + 1)[groups], np.ones(len(y)) if weights is None else weights
    both, df = np.hstack([design, dummies]), len(y) - design.shape[1]

    def solved(log_ratio):
        ridge = np.r_[np.zeros(design.shape[1]), np.full(dummies.shape[1], np.exp(-log_ratio))]
        matrix = both.T * weights @ both + np.diag(ridge)
        estimates = np.linalg.solve(matrix, both.T * weights @ y)
        rss = weights @ (y - both @ estimates) ** 2 + ridge @ estimates**2
        deviance = np.linalg.slogdet(matrix)[1] + dummies.shape[1] * log_ratio + df * np.log(rss)
        return deviance, np.array([estimates, np.sqrt(rss / df * np.linalg.inv(matrix).diagonal())])

    best = optimize.minimize_scalar(lambda at: solved(at)[0], bounds=(-20, 15), options={"xatol": 1e-8})
    effects, errors = solved(best.x)[1][:, design.shape[1] :]
    ratio, shared, sizes = np.exp(best.x), dummies @ dummies.T, weights @ dummies
    change = np.linalg.solve(np.diag(1 / weights) + ratio * shared, shared)
    information = np.array([[np.trace(change @ change), np.trace(change)], [np.trace(change), len(y)]]) / 2
    slopes = effects / ratio / (1 + ratio * sizes)
    return effects, np.sqrt(errors**2 + 2 * slopes**2 * np.linalg.inv(information)[0, 0])
