"""The connection breaks or stalls before, inside and after each call of a full `create`."""
