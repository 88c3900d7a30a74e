from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandParser
from rest_framework.authtoken.models import Token

from errpara.cli import base, serving
from errpara.errors import UserError


class Command(base.Command):
    help = "Print a user's API token, making one if need be."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", nargs="?", default=serving.ADMIN)

    def handle(self, *args: Any, **options: Any) -> None:
        serving.generated_login()
        if not (user := User.objects.filter(username=options["username"]).first()):
            raise UserError(f"There is no user '{options['username']}'. Add them in the admin.")
        self.stdout.write(Token.objects.get_or_create(user=user)[0].key)
