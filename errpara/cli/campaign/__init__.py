"""The actions of `errpara campaign`, by subject."""
