"""A reader for each shape of log. Those of JSON have `fits`, and `records` tries them in turn."""
