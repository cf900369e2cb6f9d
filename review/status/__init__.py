"""How the install is doing: for an admin, for a load balancer and for Prometheus, and when it cannot answer."""
