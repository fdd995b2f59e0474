"""Who an entity is, and whether two are one.

`profile` reads an entity's name and mention into a Profile. `verdict.compare_entities` takes two Profiles,
and is the one place that says whether they are the same. The other modules are the parts of those two.
"""
