"""gptkata: write a GPT from stubs, with a grader that names your mistake."""
