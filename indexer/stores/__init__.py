"""The two stores, and the contract that both keep."""
