"""Formulas, reading them, clause form, proofs and their checker."""
