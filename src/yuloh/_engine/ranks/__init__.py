"""The processes of a job: starting them, and carrying arrays between them."""
