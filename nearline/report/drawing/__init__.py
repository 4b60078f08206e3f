"""What a chart is, and how it becomes a PNG file or a part of the page."""
