"""From a file to its cells. `read.FORMATS` lists the formats."""
