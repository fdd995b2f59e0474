"""What the rest is made of: answers, fixtures, ontologies, memories and grades."""
