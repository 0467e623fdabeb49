"""Choosing among models, by their errors on rows held back. LINCOMPARE, `model=auto` and reports all do it here."""
