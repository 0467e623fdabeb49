"""The arithmetic of `model=auto`: kinks and products are added one at a time to a regression that is shrunk."""
