"""Ways to show and store a report. They consume results, and decide nothing."""

# The files that a report can be written to. Each is a setting and a flag of that name.
FORMATS = ("json", "junit", "html", "markdown")
