"""Running a learner on a stream, measuring it, and keeping the answer."""
