"""A painter of diagrams in many looks, which knows what each pixel belongs to. It needs only OpenCV and Pillow."""
