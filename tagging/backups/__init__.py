"""A whole install in one zip file, which belongs to no kind of database or storage."""
