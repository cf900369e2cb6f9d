"""What workers do. `batch.run_batch` is the one way in; web processes import none of this."""
