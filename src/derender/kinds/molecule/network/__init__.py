"""What the molecule network sees in a picture. The reader and the verifier both ask it."""
