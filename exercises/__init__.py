"""The stubs that learners fill in."""
