"""Loading, linking and initializing classes, and resolving their references."""
