"""Records where time goes. Nothing below imports this package, so it costs nothing until it is used."""
