"""The steps that move a campaign on. `errpara.campaigns.presets` puts them in order."""
