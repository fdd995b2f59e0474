"""Measure how well a model pulls storable facts out of conversation."""
