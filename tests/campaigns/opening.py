from errpara.campaigns.reports.tables import opening


def headline(report):
    """The lines with which a report opens, but for its cost."""
    answers = opening(report)
    del answers["What it cost"]
    return [line for lines in answers.values() for line in lines]
