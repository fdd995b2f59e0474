"""The marks on statements, once it is known who is who."""
