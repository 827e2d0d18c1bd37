"""A module for each library."""
