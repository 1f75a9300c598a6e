"""What the areas share: running commands, driving the profilers, and printing figures."""
