"""The book's figures, in one style. Each function returns a figure and shows nothing."""
