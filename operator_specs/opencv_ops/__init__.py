"""OpenCV: images are arrays of rows, columns and channels, and a size is the width and then the height."""

from shape_engine.rules import Library

LIBRARY = Library("cv2", version="5.1.0")
