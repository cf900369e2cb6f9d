"""The manager's report: how accurate the tags are, and how much work they save."""
