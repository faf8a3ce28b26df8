"""Where followers live."""
