"""A server or an embedded model, and the cache in front of either."""
