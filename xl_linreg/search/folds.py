"""The samples of a fold."""

import numpy as np

from xl_linreg.inputs.options import Options
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.terms.gaps import with_gaps_filled
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.resampling import Split
from xl_linreg.problem import Model


def training_sample(sample: Sample, split: Split, options: Options) -> Sample:
    """Its columns serve the held-out rows too, whose gaps then hold the training rows' means."""
    training = sample.only(np.sort(split.training))
    return with_gaps_filled(training) if options.gaps == "keep" else training


def predict_rows(model: Model, sample: Sample, rows: Ints) -> Floats:
    """In y's units, for these rows of `sample`, by a model of its `training_sample`."""
    held_out = sample._replace(columns=model.sample.columns).only(rows)
    return model.within_limits(model.in_y_units(model.fit.predict(model.encoding.design(held_out).variables)))
