"""Language models: providers, prices, limits and recordings."""
