"""The moment method: red graphs, blue matchings and exact moments."""
