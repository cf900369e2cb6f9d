"""Every setting comes from a CERTO_ variable; docs/settings.md lists them."""

from datetime import timedelta
from importlib import import_module
from pathlib import Path

from certo_site import environment

PACKAGE_DIR = Path(__file__).resolve().parent
# The wheel carries templates and static files inside this package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

DATA_DIR = environment.data_dir()
SECRET_KEY = environment.secret("CERTO_SECRET_KEY") or environment.stored_secret(DATA_DIR / "secret-key")
METRICS_TOKEN = environment.secret("CERTO_METRICS_TOKEN")
WEBHOOK_NETWORKS = environment.networks("CERTO_WEBHOOK_NETWORKS")
DEBUG = False

PUBLIC_URL = environment.public_url()
BEHIND_HTTPS = PUBLIC_URL.startswith("https:")
# HostMiddleware does the checking.
ALLOWED_HOSTS = ["*"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_HTTPS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if BEHIND_HTTPS else 0
# Extending HSTS to subdomains, and preloading it, would bind sites that are not Certo's.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "review",
    "tagging",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "django_htmx",
    "ninja",
    "template_partials",
]

MIDDLEWARE = [
    "certo_site.middleware.HostMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "certo_site.middleware.CompressTextMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "certo_site.middleware.NoStoreMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "review.access.LoginMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "certo_site.urls"
WSGI_APPLICATION = "certo_site.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
# Served from where they are installed, so that there is no collectstatic step to forget.
WHITENOISE_USE_FINDERS = True

DATABASES = {"default": environment.postgres() or environment.sqlite(DATA_DIR / "certo.sqlite3")}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "files"
STORAGES = {
    "default": environment.s3_storage() or {"BACKEND": "tagging.storage.local.AtomicFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
OIDC = environment.oidc()

# Counted for each name from each address, so that a stranger's guesses lock nobody else out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

USE_I18N = False
TIME_ZONE = environment.time_zone()

CELERY_BROKER_URL = environment.redis_url()
if CELERY_BROKER_URL:
    # This binds Certo's tasks to the broker, in every process that can send one.
    import_module("certo_site.celery")
# A worker discards any task that it does not know, so it must keep off other apps' default queue.
CELERY_TASK_DEFAULT_QUEUE = "certo"
# Inference runtimes can hang after a fork, and one encoder already fills the cores it is given.
CELERY_WORKER_POOL = "solo"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_TASK_IGNORE_RESULT = True
# A worker waits for Redis for as long as it takes; a page that only wants to wake one does not wait.
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 5}
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
# No task is acknowledged late, so this only quiets a warning at each loss of Redis.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# A message only wakes a worker, so this tick is what recovers from lost messages and lapsed claims.
CELERY_BEAT_SCHEDULE = {"work": {"task": "tagging.tasks.work", "schedule": 5, "options": {"expires": 30}}}
CELERY_BEAT_SCHEDULE_FILENAME = str(DATA_DIR / "schedule")
# The age of that file is the scheduler's health check.
CELERY_BEAT_SYNC_EVERY = 1

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
