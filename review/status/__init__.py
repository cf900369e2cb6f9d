"""How the install is doing: for an admin, a load balancer and Prometheus, and when it cannot answer."""
