"""Limit laws: one file a law, over the contract in `base`."""
