"""Speed and accuracy beside the peers, with default threads. `python -m benchmarks` runs all the speed work."""
