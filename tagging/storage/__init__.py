"""The two places where files can be kept, and looking after what is in them."""
