"""Telling other systems of new tags: `delivery` decides what to send and when, and `transport` sends it."""
