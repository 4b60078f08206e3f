"""Simulations that check the rates which the docs state. Each module has `run(tables)`."""
