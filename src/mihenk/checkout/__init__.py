"""The one way to make a throwaway copy of a project. Start at `checkout.py`.

Code that runs in a copy cannot reach the user's files or git data through it, and imports the
copy's code. Only installed packages are shared.
"""
