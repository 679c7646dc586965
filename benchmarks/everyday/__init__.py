"""Time every everyday operation, through each interface, beside a floor or a peer. The worst gaps come first.

The repositories supply all texts. The first is learned by the large home, and the last by the small one.
"""
