"""The demo's pictures. Each is a function of a random generator, so a seed gives the same picture."""
