"""The only code that knows Label Studio's JSON and XML."""
