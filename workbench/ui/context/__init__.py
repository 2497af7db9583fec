"""What a model call was sent, and the event at the cursor as it is stored."""
