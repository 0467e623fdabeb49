"""When each row happened: the column that says so, the order of the rows, and the step from one period to the next."""
