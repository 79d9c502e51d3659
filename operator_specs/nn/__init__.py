"""`torch.nn`: the module tree, the layers and their functional forms."""

from shape_engine.rules import Library

LIBRARY = Library("torch.nn", is_core=True)
