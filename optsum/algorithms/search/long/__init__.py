"""The search for long selections and large inputs: relax, reduce, then branch."""
