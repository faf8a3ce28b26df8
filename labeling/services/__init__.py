"""Second opinions from Nominatim and Wikidata. Nothing here runs unless an option names a service."""
