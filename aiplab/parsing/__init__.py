"""LALR parsing from the Lark grammars in `grammars/`."""
