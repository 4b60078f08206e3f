"""The machine: files, other programs, threads and the terminal."""
