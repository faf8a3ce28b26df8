"""The report: `survey` and `influence` measure, the chart modules draw, and `building` puts the page together."""
