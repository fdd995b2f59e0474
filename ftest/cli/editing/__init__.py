"""The prompts and printing with which `label`, `review` and `/gold` edit gold."""
