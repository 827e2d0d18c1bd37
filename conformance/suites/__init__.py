"""A folder for each contract, and the register through which the layers above find them."""

from conformance.register import all_suites, broken_suites, capabilities, get_suite, overridden, suite_names, summaries

__all__ = ["all_suites", "broken_suites", "capabilities", "get_suite", "overridden", "suite_names", "summaries"]
