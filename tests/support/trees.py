from fnmatch import fnmatch


class TextTree:
    """A project as the rules see it, from `{path: text}`."""

    def __init__(self, files):
        self.files = files

    def read(self, path):
        return self.files.get(path)

    def grep(self, word):
        return [path for path, text in self.files.items() if word in text]

    def glob(self, pattern):
        return [path for path in self.files if fnmatch(path, pattern)]
