"""mihenk checks AI-written code without taking its author's word.

The command line is the public interface. Every Python module is internal.
"""

__version__ = "0.1.0"
