"""Plain facts about how a project runs its tests and checkers.

`formats` tells which files can say so, and is the only module that loads for every commit. `facts`
reads one such file: `entries` flattens it, `commands` finds what it runs, `options` what its flags
and keys do, and `hooks` what its code does to a run. `directives` reads the comments that checkers
obey. What each tool's words mean is in `../packs/tools/`, as `tools` describes.
"""
