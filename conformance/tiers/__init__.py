"""What touches a model, dsh or cargo: a package for each vendor, over the parts that they share."""
