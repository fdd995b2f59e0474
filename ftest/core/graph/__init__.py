"""A Memory as a graph, and as the Cypher that builds it."""
