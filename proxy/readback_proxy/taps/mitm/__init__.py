"""Runs mitmproxy as a child process. It imports from this folder, so no file here may share a library's name."""
