"""The API under /api/v1/, and the settings page for its tokens and webhooks."""
