"""HTTP routes, and who may use them."""
