"""Engines that run on someone else's machine, and may charge for each request."""
