"""From an item's first hours of shares, the rest."""
