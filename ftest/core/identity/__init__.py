"""Who an entity is, from its name and the wording of its mention, and whether two can be the same."""
