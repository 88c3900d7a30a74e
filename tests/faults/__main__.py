"""`python -m tests.faults FOLDER COUNT SEED` prints a trial's result, and leaves logs in FOLDER.

It is a process of its own since Django must be set up on the trial's database, not on the tests'.
"""

import json
import os
import signal
import sys
import tempfile
from pathlib import Path

from tests import standins
from tests.faults import program, services


def main(folder, count, seed):
    database, broker, web = services.free_ports(3)
    with (
        tempfile.TemporaryDirectory() as data,  # where the user postgres can reach it
        services.postgres(data, database, folder / "postgres.log") as postgres,
        services.redis(broker, folder / "redis.log") as redis,
        standins.Prolific() as prolific,
    ):
        os.environ |= {
            "DJANGO_SETTINGS_MODULE": "errpara.settings",
            "DATABASE_URL": f"postgres://errpara@127.0.0.1:{database}/postgres",
            "REDIS_URL": f"redis://127.0.0.1:{broker}/0",
            "PROLIFIC_URL": prolific.url,
            "PROLIFIC_TOKEN": prolific.token,
            "ERRPARA_HOME": str(folder / "home"),
            "ERRPARA_PUBLIC_URL": f"http://127.0.0.1:{web}",
            "ERRPARA_ENGINES": "fickle=tests.faults.engine.Fickle",
            "ERRPARA_SWEEP_SECONDS": "0.7",
            "ERRPARA_RETRY_SECONDS": "0.5",
            "ERRPARA_SYNC_SECONDS": "1",
            "ERRPARA_STALL_SECONDS": "5",
            "FICKLE_FOLDER": str(folder),
        }
        program.set_up()
        from tests.faults.engine import Switchboard
        from tests.faults.trial import run_trial

        return run_trial(
            folder=folder,
            servers={"postgres": postgres, "redis": redis},
            engine=Switchboard(folder),
            prolific=prolific,
            port=web,
            count=count,
            seed=seed,
        )


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the services are stopped
    print(json.dumps(main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:])), indent=2))
