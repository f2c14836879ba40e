"""The library that runs any model, by embedding this Python environment."""
