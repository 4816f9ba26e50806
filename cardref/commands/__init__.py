"""One module for each command. Each imports what is heavy inside its function, so that `--help` is quick."""
