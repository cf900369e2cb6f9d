"""Working beside a live system: `reading` learns from its table, and `writing` fills in the empty tags."""
