"""What a driver does to y, as data. Every figure is a difference of predictions, and none is read off a coefficient."""
