"""A post's total reactions, comments and shares."""
