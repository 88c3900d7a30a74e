"""Rating on sliders, as in the 2019 paper: tasks of loose texts, ranked by standardised scores."""
