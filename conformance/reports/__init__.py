"""Ways to show and store a report. They consume results, and decide nothing."""
