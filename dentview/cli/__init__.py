"""The dentview command."""
