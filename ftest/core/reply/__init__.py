"""A model's reply: the schema that it is held to, and how it is read or refused."""
