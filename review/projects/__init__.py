"""A person's projects, making a new one, and each project's overview."""
