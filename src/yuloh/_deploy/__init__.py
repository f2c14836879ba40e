"""C libraries behind Paddle's inference interface. See docs/c-api.md."""
