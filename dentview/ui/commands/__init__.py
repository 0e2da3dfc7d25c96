"""Everything in the menus, with its key."""
