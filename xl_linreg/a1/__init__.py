"""A1 notation: addresses and formulas. Only the standard library is used, so that every host can ship it."""
