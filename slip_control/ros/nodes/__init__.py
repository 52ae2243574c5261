"""The nodes of the stack, and the parts that they are made of."""
