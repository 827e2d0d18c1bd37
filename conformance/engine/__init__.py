"""The one road: run a case on a subject, judge the trace, search for failures and shrink them. It knows no suite."""
