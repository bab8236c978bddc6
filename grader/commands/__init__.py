"""One module for each command. A module's `command` is what `gptkata NAME` runs."""
