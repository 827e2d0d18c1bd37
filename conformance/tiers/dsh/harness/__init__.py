"""Running the real DeepSeek Harness once, with the kit answering at pre-step."""
