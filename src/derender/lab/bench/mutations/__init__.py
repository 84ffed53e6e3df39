"""Small wrong changes to a reading. A verifier must find fault with each."""
