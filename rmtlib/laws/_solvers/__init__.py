"""Root following and quadrature behind the laws. Nothing here is public."""
