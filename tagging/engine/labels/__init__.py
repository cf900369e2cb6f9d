"""Reading the tags that people gave in other tools."""
