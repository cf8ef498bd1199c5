"""`aiplab run`: find the items, judge each in a process apart, and report."""
