"""The recipes of `derender synth`. Each is thin, over the generators beside this package."""
