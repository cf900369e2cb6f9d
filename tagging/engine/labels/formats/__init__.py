"""One module for each format. To add one, write its `read` and name it in tagging.engine.labels.reading."""
