"""Training a GPT and sampling from it. A module that says 'No torch' is cheap to import."""
