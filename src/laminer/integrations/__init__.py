"""Laminer inside other systems: a web server, Ray and spaCy. Each needs its extra."""
