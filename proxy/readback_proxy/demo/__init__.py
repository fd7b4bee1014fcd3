"""`readback demo`: an invented ward and a scripted agent, run through the real proxy against the sandbox."""
