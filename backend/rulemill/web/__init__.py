"""The HTTP side: Label Studio's ML protocol, the webhook and the status page."""
