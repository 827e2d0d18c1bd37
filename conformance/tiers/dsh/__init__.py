"""The learning contract inside DeepSeek Harness (dsh): assembly, live samples and the release decision."""
