"""Text, documents and amounts as people write them."""
