"""Settings come from the environment; docs/how-to/deploy.md lists the variables."""

import re
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

from errpara.core.home import home, stored_secret

django_stubs_ext.monkeypatch()
env = environ.Env()


def _percent(name: str, default: str) -> Decimal:
    text = env.str(name, default)
    if not (figure := re.fullmatch(r"\s*(\d+([.,]\d+)?)\s*%?\s*", text)):
        raise ImproperlyConfigured(f"{name} is '{text}'. Give a percentage, such as {default}.")
    return Decimal(figure[1].replace(",", "."))


HOME = home()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
(HOME / "locks").mkdir(exist_ok=True)

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
ASSETS = _package if (_package / "templates").is_dir() else _package.parent

# Security

DEBUG = env.bool("ERRPARA_DEBUG", default=False)
SECRET_KEY = env.str("ERRPARA_SECRET_KEY", "") or stored_secret("secret-key", entropy_bytes=50)

PUBLIC_URL = env.str("ERRPARA_PUBLIC_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("ERRPARA_ALLOWED_HOSTS", default=[])]
if _public.hostname:
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _public.scheme == "https"
if SECURE_SSL_REDIRECT:
    SECURE_HSTS_SECONDS = env.int("ERRPARA_HSTS_SECONDS", 365 * 24 * 3600)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Nobody by default: a proxy that does not set X-Forwarded-For passes on a stranger's.
TRUSTED_PROXY = env.str("ERRPARA_TRUSTED_PROXY", "")
PROXY_COUNT = env.int("ERRPARA_PROXY_COUNT", 1)
RATE_FACTOR = env.float("ERRPARA_RATE_FACTOR", 1.0)

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]

# Logins. A lock-out needs both name and address, so a stranger cannot lock a researcher out.
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "errpara/locked_out.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False

# Application

INSTALLED_APPS = [
    "errpara.cli",
    "errpara.corpus",
    "errpara.campaigns",
    "errpara.studies",
    "errpara.studies.error_driven",
    "errpara.studies.whispers",
    "errpara.studies.systems",
    "errpara.studies.improve",
    "hits",
    "errpara.admin.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "rest_framework.authtoken",
]

MIDDLEWARE = [
    "errpara.ops.security.content_policy",
    "errpara.ops.health.answer_probes",
    "errpara.ops.security.assume_https",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "errpara.ops.logs.log_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "errpara.ops.rate_limits.RateLimits",
]

ROOT_URLCONF = "errpara.urls"
WSGI_APPLICATION = "errpara.wsgi.application"
TIME_ZONE = env.str("ERRPARA_TIME_ZONE", "UTC")
# For workers' pages, which choose by their work. The admin is always in English.
LANGUAGE_CODE = "en"
LOCALE_PATHS = [ASSETS / "locale"]
LANGUAGES = [
    *[("en", "English"), ("es", "Spanish"), ("de", "German"), ("fr", "French")],
    *[("zh-hans", "Chinese"), ("ar", "Arabic")],
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # Each kind of HIT keeps its templates beside its code.
        "DIRS": [ASSETS / "templates", _package.parent / "hits"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

CACHES = {
    name: {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "LOCATION": name}
    for name in ("default", "template_fragments")
}

STATIC_URL = "static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step

# Database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db()}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "errpara.db"}}
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL",
        # A deferred transaction that turns to writing fails at once instead of waiting.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    }

# Background work

SWEEP_SECONDS = env.float("ERRPARA_SWEEP_SECONDS", 3.0)
RETRY_AFTER = timedelta(seconds=env.float("ERRPARA_RETRY_SECONDS", 60.0))
SYNC_INTERVAL = timedelta(seconds=env.float("ERRPARA_SYNC_SECONDS", 60.0))
STALL_SECONDS: float = env.float("ERRPARA_STALL_SECONDS", 300.0)
REDIS_URL = env.str("REDIS_URL", "")
CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_TASK_ALWAYS_EAGER = not REDIS_URL
CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# With both, a busy worker holds back no message that an idle one could take.
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULE = {
    "sweep": {
        "task": "errpara.campaigns.tasks.sweep",
        "schedule": SWEEP_SECONDS,
        "options": {"expires": 2 * SWEEP_SECONDS},
    },
}

# Crowd platforms. boto3 reads its own credentials, and AWS_ENDPOINT_URL_MTURK.

CHANNEL_ATTEMPTS = env.int("ERRPARA_CHANNEL_ATTEMPTS", 5)
MTURK_SANDBOX = env.bool("ERRPARA_MTURK_SANDBOX", False)
MTURK_FEE_PERCENT = _percent("ERRPARA_MTURK_FEE_PERCENT", "20")
MTURK_ORIGINS = env.list(
    "ERRPARA_MTURK_ORIGINS", default=["https://www.mturk.com", "https://workersandbox.mturk.com"]
)
PROLIFIC_TOKEN = env.str("PROLIFIC_TOKEN", "").strip()
PROLIFIC_PROJECT = env.str("PROLIFIC_PROJECT", "")
PROLIFIC_URL = env.str("PROLIFIC_URL", "https://api.prolific.com/api/v1").rstrip("/") + "/"
PROLIFIC_FEE_PERCENT = _percent("ERRPARA_PROLIFIC_FEE_PERCENT", "42.8")

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "rest_framework.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["errpara.api.policies.CanViewCampaigns"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "errpara.api.policies.CursorPaging",
    "DEFAULT_SCHEMA_CLASS": "errpara.api.schema.AutoSchema",
    "DEFAULT_PARSER_CLASSES": [
        "errpara.api.policies.JSONParser",
        "rest_framework.parsers.MultiPartParser",
        "rest_framework.parsers.FormParser",
    ],
    "DEFAULT_THROTTLE_CLASSES": ["errpara.api.policies.Throttle"],
    "NUM_PROXIES": 0,  # the server has put the client's address in REMOTE_ADDR
    "EXCEPTION_HANDLER": "errpara.api.errors.handle_exception",
}
API_RATE = env.str("ERRPARA_API_RATE", "1200/min")
SPECTACULAR_SETTINGS = {
    "TITLE": "errpara",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Token KEY`, or log in to the admin in this browser.",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

# Logging

LOG_REQUESTS = env.bool("ERRPARA_LOG_REQUESTS", False)
_level = env.str("ERRPARA_LOG_LEVEL", "INFO").upper()
_format = env.str("ERRPARA_LOG_FORMAT", "plain").lower()
if _level not in ("DEBUG", "INFO", "WARNING", "ERROR"):
    raise ImproperlyConfigured("ERRPARA_LOG_LEVEL must be debug, info, warning or error.")
if _format not in ("plain", "json"):
    raise ImproperlyConfigured("ERRPARA_LOG_FORMAT must be plain or json.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "errpara.ops.logs.PlainFormatter"},
        "json": {"()": "errpara.ops.logs.JSONFormatter"},
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": _format, "level": _level}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # Libraries stay at WARNING, since their debugging lines hold credentials.
        "errpara": {"level": _level},
        "hits": {"level": _level},
        # Django would warn of each 404.
        "django": {"handlers": [], "level": "ERROR"},
        # With nothing due, every few seconds would add a line about an expired task.
        "celery": {"level": "WARNING"},
        "celery.worker.state": {"level": "ERROR"},
        "urllib3": {"level": "ERROR"},  # it warns of each retry
        "waitress.queue": {"level": "ERROR"},
    },
}
