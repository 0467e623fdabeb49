from fractions import Fraction

import numpy as np
import pytest

from xl_linreg.model.linalg import double_double

exact = np.frompyfunc(Fraction, 1, 1)


def value(pair):
    return exact(pair[0]) + exact(pair[1])


def random_pair(random, shape):
    high = random.uniform(0.5, 1, shape)
    return double_double.two_sum(high, high * random.normal(size=shape) * 1e-16)


def test_sums_and_products_keep_thirty_digits():
    random = np.random.default_rng(1)
    a, b = random_pair(random, 50), random_pair(random, 50)
    assert abs(value(double_double.add(a, b)) - (value(a) + value(b))).max() < 1e-30
    assert abs(value(double_double.multiply(a, b)) - value(a) * value(b)).max() < 1e-30


@pytest.mark.parametrize("length", [1, 7, 16, 17, 4096, 4097])
def test_a_matrix_product_keeps_thirty_digits(length):
    random = np.random.default_rng(length)
    a, b = random_pair(random, (2, length)), random_pair(random, (length, 1))
    assert abs(value(double_double.matmul(a, b)) / (value(a) @ value(b)) - 1).max() < 1e-30


@pytest.mark.parametrize("extra_bits", [1, 24, 25, 48, 49])
def test_a_product_that_cancels_has_the_extra_bits_that_were_asked_for(extra_bits):
    random = np.random.default_rng(extra_bits)
    a, b = random_pair(random, (1, 12)), random_pair(random, (12, 30))
    b[0][-1] = -(a[0][0, :-1] @ b[0][:-1]) / a[0][0, -1]
    wanted = value(a) @ value(b)
    errors = abs(exact(double_double.SlicedMatrix(a, extra_bits).rounded_times(b)) - wanted)
    assert (errors < 2.0**-52 * (abs(wanted) + 12 * abs(b[0]).max() * 2.0**-extra_bits)).all()
