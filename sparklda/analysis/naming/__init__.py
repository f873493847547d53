"""What each topic is called, by the product and by the user."""
