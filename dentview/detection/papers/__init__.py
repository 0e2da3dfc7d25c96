"""The papers' own networks as readers, each of which revises the default network's reading."""
