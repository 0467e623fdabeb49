"""Forecasts from a regression whose baseline drifts. docs/statistics.md describes the method.

`forecast.py` is the way in. It has `screening.py` choose the periods to fit, and `averaging.py` combine the models
that `regression.py` fits to them, with the weights of `weighting.py`. Each is one of `candidates.py`: a regression seen
through a filter of `smoothing.py`.
"""

from xl_linreg.model.forecasting.back_testing import BackTest, back_test
from xl_linreg.model.forecasting.forecast import Forecast, History, Series, cost, forecast_all, total_of_all

__all__ = ["BackTest", "Forecast", "History", "Series", "back_test", "cost", "forecast_all", "total_of_all"]
