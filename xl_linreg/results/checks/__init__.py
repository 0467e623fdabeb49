"""LINCHECK's checks that several methods share. `results/methods/` says which suit each method."""
