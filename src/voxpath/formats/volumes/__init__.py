"""A module for each format that holds a grid. Each gives a `Volume`."""
