"""Holding coding agents to the gate, through their own hooks."""
