"""The arithmetic. Arrays in, arrays out: nothing here knows of cells or words.

One of the `estimators` turns `design.Data` into a `fit.Fit`, with the solvers in `linalg`. `inference` and `importance`
read a fit. `subsets` and `stepwise` choose its terms, and `forecasting` stands alone.
"""
