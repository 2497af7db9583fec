"""A client's dealings with the service and the workers."""
