"""Help with labeling logs."""
