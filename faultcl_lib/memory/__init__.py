"""What learners keep of the past: chosen windows, quantised features, or running sums."""
