"""Bounces and complaints: reading them from wherever they arrive, and acting on them."""
