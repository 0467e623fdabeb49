"""The language of formulas: values, how our functions are spelled, and what Excel accepts."""
