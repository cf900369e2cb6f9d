"""The page on which an admin weighs accuracy against coverage."""
