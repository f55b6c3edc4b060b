"""Programs and real applications, run on samovar and on HotSpot side by side."""
