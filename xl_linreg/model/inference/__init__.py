"""What can be said of a fit once it is found: its errors, tests of its assumptions, and the pull of each row."""
