"""A module for each format that holds pairs of cells. Each gives `Queries`."""
