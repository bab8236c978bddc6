"""The process that imports torch once, then judges requests and starts workers."""
