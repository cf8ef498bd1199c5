"""The search for proofs and models."""
