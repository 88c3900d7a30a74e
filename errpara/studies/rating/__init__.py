"""The one way to rate: texts go out with controls, ratings come back, and raters are checked."""
