"""What a follow-up read signs in with: the caller's credential, or one of Readback's own. None is ever written."""
