"""The sparse layers, a module for each kind."""
