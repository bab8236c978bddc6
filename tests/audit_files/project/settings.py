import os

os.makedirs("runs", exist_ok=True)
WIDTH = 512
HEADS = 8
DEPTH = 6
CONTEXT = 128
