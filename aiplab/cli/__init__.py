"""The commands, the REPL and scripts."""
