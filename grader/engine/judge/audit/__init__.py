"""The audit's half that judges: black-box checks of a GPT that follows no stub, with no reference."""
