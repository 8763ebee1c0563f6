"""The engine: values in, values out."""
