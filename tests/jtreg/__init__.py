"""OpenJDK's own tests, run on samovar by jtreg. They come from Debian's source package, and are never kept here."""
