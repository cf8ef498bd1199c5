"""The language of the REPL and of scripts, and the prompt that reads it."""
