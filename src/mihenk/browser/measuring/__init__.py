"""Judging a finished recording, and saving its evidence. Nothing here touches the browser."""
