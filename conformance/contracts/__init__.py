"""What an implementation must offer: protocols, their value types, and the capabilities it may declare."""
