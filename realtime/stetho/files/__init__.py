"""Reading what people type, and writing what must not be lost."""
