"""Scripts that repeat a case without the kit: the calls are recorded in the worker, and written as plain Python."""
