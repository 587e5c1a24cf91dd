"""The model's part of a review: what it is shown, and what is made of its replies."""
