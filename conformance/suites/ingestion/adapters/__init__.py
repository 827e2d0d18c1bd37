"""For each library, a translation of its calls. Scripts copy this source."""
