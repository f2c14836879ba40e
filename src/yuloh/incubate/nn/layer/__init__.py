"""The fused layers, in the modules that Paddle keeps them in."""
