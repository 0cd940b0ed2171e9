"""Speed and memory targets, as ratios within one run."""
