"""The commands' work, as functions from settings to a report. The CLI and pytest are both thin layers over it."""
