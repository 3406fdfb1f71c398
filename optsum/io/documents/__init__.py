"""The prose of documents. Each library is imported in one module, when its format is met."""
