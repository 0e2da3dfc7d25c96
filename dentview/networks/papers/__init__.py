"""The five papers' own networks. Libraries of the train extra are imported only when one is built."""
