"""A small English-German sample, and the campaigns that `errpara demo` runs on it."""
