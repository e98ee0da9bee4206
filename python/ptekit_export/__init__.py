"""The export front end of ptekit: from PyTorch to ExecuTorch's .pte, checked on the way."""
