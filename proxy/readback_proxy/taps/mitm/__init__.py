"""mitmproxy as a child process. It puts this folder on its import path, so no file here may be named like a library."""
