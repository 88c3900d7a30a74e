from django.conf import settings
from rest_framework.throttling import UserRateThrottle


class Throttle(UserRateThrottle):
    def get_rate(self) -> str:
        return str(settings.API_RATE)
