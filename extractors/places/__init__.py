"""The gazetteer: names, location strings and coordinates to places."""
