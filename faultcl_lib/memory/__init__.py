"""What learners keep of the past: quantised features, or a few chosen windows."""
