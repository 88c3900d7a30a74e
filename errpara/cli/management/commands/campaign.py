from errpara.cli.campaign.progress import ProgressActions
from errpara.cli.campaign.results import ResultsActions
from errpara.cli.campaign.setup import SetupActions
from errpara.cli.campaign.workers import WorkersActions


class Command(SetupActions, ProgressActions, WorkersActions, ResultsActions):
    help = "Create, run, publish, deliver, report on or export a campaign."

    def add_actions(self) -> None:
        self.add_setup_actions()
        self.add_progress_actions()
        self.add_workers_actions()
        self.add_results_actions()
