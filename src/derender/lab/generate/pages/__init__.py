"""Generated pages and compound figures, and the network that learns their panels from them."""
