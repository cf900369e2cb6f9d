"""Photos and their tags in, from a folder, an archive, a bucket or the upload page.

Every import takes the same three steps: `gathering` checks and stores the files, `plan` works out what their
labels mean without writing anything, and `apply` records the photos with their tags.
"""
