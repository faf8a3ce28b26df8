"""The meta-classifiers, what surrounds them, and their training."""
