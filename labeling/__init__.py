"""Location strings to truth."""
