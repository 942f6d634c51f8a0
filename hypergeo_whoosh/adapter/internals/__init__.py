"""The one folder that touches Whoosh's private attributes and file layouts."""
