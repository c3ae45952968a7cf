"""A notebook's dealings with its run."""
