"""Starting the site and the browser, and acting on a page as a person would."""
