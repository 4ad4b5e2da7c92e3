"""The benchmark. main.py starts a server and hands it to one study."""
