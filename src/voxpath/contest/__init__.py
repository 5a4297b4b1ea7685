"""Tools for problem setters and students: generate, validate, stress."""
