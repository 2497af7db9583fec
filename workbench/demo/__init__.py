"""The bundled demo: a small real project, and a scripted model that works on it."""
