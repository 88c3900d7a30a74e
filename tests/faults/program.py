"""`errpara`, with toys for its models: a killed worker is soon back, and any CPU judges alike."""

import django

from errpara.cli.main import main


def set_up():
    django.setup()
    from errpara.improving import embedding
    from errpara.nlp import detectors
    from tests.faults.engine import Scorer
    from tests.toy import ToyEncoder

    embedding.load_meaning_encoder, detectors.LearnedScorer = ToyEncoder, Scorer


if __name__ == "__main__":
    set_up()
    main()
