import os
import threading

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "digest.settings")
# The GPU belongs to the ranking worker.
os.environ["DIGEST_DEVICE"] = "cpu"
application = get_wsgi_application()

from digest.jobs.workers import Worker  # noqa: E402
from digest.plumbing.jobs import Queue  # noqa: E402

Worker(Queue.WEB).start(threading.Event())
