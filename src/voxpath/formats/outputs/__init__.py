"""A module for each format in which a result is written, and the care that they share."""
