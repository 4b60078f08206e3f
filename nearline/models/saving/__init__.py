"""A fitted model as a file, of this version or an earlier one."""
