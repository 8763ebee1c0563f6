"""The hybrid classifier: rules first, a model behind them."""
