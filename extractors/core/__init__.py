"""What every package shares: the root exception, country codes, columns and text normalisation."""
