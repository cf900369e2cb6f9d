"""One bounded batch of work. The Celery task, `certo process` and the embedded worker all call it."""

from collections.abc import Callable
from functools import cache

from threadpoolctl import threadpool_limits

from tagging.deletion import remove_leftovers
from tagging.engine.encoder import Encoder, load_encoder
from tagging.models import Photo, Question
from tagging.webhooks.delivery import deliveries_remain, start_deliveries
from tagging.work.embed import adopt_encoder, embed_pending
from tagging.work.refit import fittable, refit_next
from tagging.work.suggest import suggest, unscored


def run_batch(count_photos: Callable[[int], None] = lambda photos: None) -> int:
    """Returns how many things were done. Safe to run twice, at once, or to kill at any point."""
    encoder = current_encoder()
    count_photos(embedded := embed_pending(encoder))
    done = embedded + refit_next(encoder) + suggest() + remove_leftovers()
    start_deliveries()
    return done


def work_remains() -> bool:
    """Also true of work that another worker has claimed."""
    return (
        Photo.objects.pending().exists()
        or fittable().exists()
        or any(unscored(question).exists() for question in Question.objects.select_related("run"))
        or deliveries_remain()
    )


@cache
def current_encoder() -> Encoder:
    encoder = load_encoder()
    # BLAS threads spin while they wait for each other, which on a busy machine makes scoring far slower.
    threadpool_limits(1)
    # Once per process: were it done per batch, two workers set to different encoders would never finish.
    adopt_encoder(encoder)
    return encoder
