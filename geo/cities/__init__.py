"""The city inside the predicted country, with suburbs folded into their metropolis."""

from geo.cities.choice import find_cities

__all__ = ["find_cities"]
